import { z } from 'zod';
import type { Routes } from './routes.ts';

const type = 'text/plain; version=0.0.4; charset=utf-8';

/** Outside `/v1`, where Prometheus looks by default. */
export const metricsRoutes: Routes = async (app, { services }) => {
  const response = { 200: { description: 'The metrics', content: { 'text/plain': { schema: z.string() } } } };
  app.get(
    '/metrics',
    { schema: { tags: ['service'], summary: "Give the metrics in Prometheus's text format", response } },
    async (_request, reply) => reply.type(type).send(await services.metrics()),
  );
};
