import { z } from 'zod';
import { agentFolderSchema, folderDigestSchema } from '../../core/agents/folder.ts';
import { InputError, NotFoundError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { findAgentFolder, saveAgentFolder } from '../../db/agent-folders.ts';
import { archiveBody, archiveLimit, readBodiesAsBytes } from './archives.ts';
import type { Routes } from './routes.ts';

const tags = ['agents'];

export const agentRoutes: Routes = async (app, { services }) => {
  const { db } = services;
  readBodiesAsBytes(app);

  app.post(
    '/agents',
    {
      bodyLimit: archiveLimit(limits.agentBytes),
      schema: {
        tags,
        summary: "Store a command agent's folder",
        description: 'The body is a tar.gz whose root is the folder. The same content always gives the same digest.',
        ...archiveBody,
        response: { 201: agentFolderSchema },
      },
    },
    async ({ body }, reply) => {
      if (!Buffer.isBuffer(body)) throw new InputError("the request has no body; send a tar.gz of the agent's folder");
      const { folder, files } = await services.readAgentFolder(body);
      await saveAgentFolder(db, folder, files);
      return reply.code(201).send(folder);
    },
  );

  app.get(
    '/agents/:digest',
    {
      schema: {
        tags,
        summary: "Say whether an agent's folder is stored",
        params: z.object({ digest: folderDigestSchema }),
        response: { 200: agentFolderSchema },
      },
    },
    async ({ params: { digest } }) => {
      const folder = await findAgentFolder(db, digest);
      if (!folder) throw new NotFoundError(`no agent's folder has the digest ${digest}`);
      return folder;
    },
  );
};
