import { z } from 'zod';
import { newReadTokenSchema, readTokenSchema, tokenNameSchema } from '../../core/read-tokens.ts';
import { addReadToken, listReadTokens, removeReadToken } from '../../db/read-tokens.ts';
import { pageSchema } from '../shapes.ts';
import type { Routes } from './routes.ts';

const tags = ['tokens'];

export const tokenRoutes: Routes = async (app, { services: { db } }) => {
  const named = z.strictObject({ name: tokenNameSchema });

  app.post(
    '/tokens',
    { schema: { tags, summary: 'Make a read-only token', body: named, response: { 201: newReadTokenSchema } } },
    async ({ body }, reply) => reply.code(201).send(await addReadToken(db, body.name)),
  );

  app.get(
    '/tokens',
    {
      config: { readOnly: false },
      schema: { tags, summary: 'List the read-only tokens', response: { 200: pageSchema(readTokenSchema) } },
    },
    async () => ({ items: await listReadTokens(db), next: null }),
  );

  app.delete(
    '/tokens/:name',
    { schema: { tags, summary: 'Revoke a read-only token', params: named, response: { 200: readTokenSchema } } },
    ({ params }) => removeReadToken(db, params.name),
  );
};
