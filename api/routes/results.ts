import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { importedSchema } from '../../core/results/format.ts';
import { archiveBody, readBodiesAsBytes } from './archives.ts';
import { type Routes, runParams } from './routes.ts';

const tags = ['runs'];

/** Files that do not compress come out a little larger, and each has a header. */
const archiveBytes = limits.resultBytes + 2 ** 24;

export const resultRoutes: Routes = async (app, { services }) => {
  readBodiesAsBytes(app);

  app.get(
    '/runs/:id/export',
    {
      schema: {
        tags,
        summary: "Get an ended run's result folder, as a tar.gz",
        description: "It holds the task's hidden tests and its solution.",
        params: runParams,
        querystring: z.strictObject({
          public: z
            .string()
            .optional()
            .describe('Host variables and providers whose values are no secret, with commas'),
        }),
        response: { 200: { content: { 'application/gzip': { schema: z.unknown() } } } },
      },
    },
    async ({ params: { id }, query }, reply) => {
      const archive = await services.exportRun(id, query.public?.split(',') ?? []);
      return reply
        .type('application/gzip')
        .header('content-disposition', `attachment; filename="${id}.tar.gz"`)
        .send(archive);
    },
  );

  app.post(
    '/runs/import',
    {
      bodyLimit: archiveBytes,
      schema: {
        tags,
        summary: 'Store a run that an installation exported',
        description: 'The body is a tar.gz of one result folder. A run that is here already is answered with 200.',
        ...archiveBody,
        response: { 200: importedSchema, 201: importedSchema },
      },
    },
    async ({ body }, reply) => {
      if (!Buffer.isBuffer(body)) throw new InputError('the request has no body; send a tar.gz of a result folder');
      const result = await services.importRun(body);
      return reply
        .code(result.outcome === 'imported' ? 201 : 200)
        .header('location', `/v1/runs/${result.id}`)
        .send(result);
    },
  );
};
