import { z } from 'zod';
import { agentSchema } from '../../core/agents/spec.ts';
import { InputError } from '../../core/errors.ts';
import { fatal, preflightOf, preflightSchema } from '../../core/preflight.ts';
import { prunedSchema, pruneRequestSchema } from '../../core/pruning.ts';
import { getTask } from '../../db/tasks.ts';
import { chooseModel, requireKey } from '../choose-model.ts';
import { prune } from '../prune.ts';
import { requireAgentFolder } from '../require-agent-folder.ts';
import { serviceInfoSchema } from '../shapes.ts';
import { type Routes, untilClientLeaves } from './routes.ts';

const tags = ['service'];

export const serviceRoutes: Routes = async (app, { services }) => {
  app.get('/service', { schema: { tags, summary: 'Describe the service', response: { 200: serviceInfoSchema } } }, () =>
    services.describe(),
  );

  app.post(
    '/service/stop',
    {
      schema: {
        tags,
        summary: 'Stop the service; its runs go on when it next starts',
        response: { 202: z.object({}) },
      },
    },
    async (_request, reply) => {
      reply.raw.once('close', services.stop);
      return reply.code(202).send({});
    },
  );

  app.post(
    '/prune',
    {
      schema: {
        tags,
        summary: "Free old runs' snapshots, and the images that Proctor made for them",
        body: pruneRequestSchema,
        response: { 200: prunedSchema },
      },
    },
    ({ body }) => prune(services, body),
  );

  app.post(
    '/preflight',
    {
      schema: {
        tags,
        summary:
          'Check Temporal, the database, the sandbox, disk space, a task, an agent and, with a few paid calls, a model',
        body: z.strictObject({
          model: z.string().optional(),
          task: z.string().optional().describe('The name or digest of a stored task, which the sandbox must suit'),
          agent: agentSchema.optional().describe('It is installed, if it is not yet'),
        }),
        response: { 200: preflightSchema },
      },
    },
    async ({ body }, reply) => {
      const signal = untilClientLeaves(reply);
      const { agent } = body;
      if (agent) await requireAgentFolder(services, agent);
      const task = body.task === undefined ? undefined : await getTask(services.db, body.task);
      const model = body.model === undefined ? null : await chooseModel(services, body.model);
      try {
        if (model) await requireKey(services, model);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const { checks } = await services.preflight({ model: null, agent, task }, signal);
        return preflightOf([...checks, { name: 'model', ...fatal(error.message) }]);
      }
      return services.preflight({ model, agent, task }, signal);
    },
  );
};
