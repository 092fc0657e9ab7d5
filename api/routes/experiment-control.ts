import { ConflictError } from '../../core/errors.ts';
import { type Experiment, experimentSchema } from '../../core/experiments/experiment.ts';
import { extensionSchema, retrySchema } from '../../core/experiments/spec.ts';
import { type Command, type ExperimentRecord, experimentStateOf } from '../../core/experiments/status.ts';
import { commandExperiment, getExperiment } from '../../db/experiments.ts';
import { extendExperiment } from '../experiments/extend.ts';
import { readExperiment } from '../experiments/read.ts';
import { retryExperiment } from '../experiments/retry.ts';
import { experimentParams, type Routes } from './routes.ts';

const commands: [Command, summary: string][] = [
  [{ name: 'pause', pause: { by: 'operator', reason: null } }, 'Pause an experiment and its runs'],
  [{ name: 'resume' }, 'Resume an experiment, also after a pilot or once a key is mended'],
  [{ name: 'cancel' }, 'Cancel an experiment; its state is `cancelled` once its runs have ended'],
];

export const experimentControlRoutes: Routes = async (app, { services }) => {
  const { db, workflows } = services;
  const schema = { tags: ['experiments'], params: experimentParams, response: { 202: experimentSchema } };

  /** The change is stored first, so it holds even if Temporal is away. */
  const control = async (idOrName: string, change: (known: ExperimentRecord) => Promise<void>): Promise<Experiment> => {
    const known = await getExperiment(db, idOrName);
    await change(known);
    await workflows.wakeExperiment(known.id).catch(() => {});
    return readExperiment(db, known.id);
  };

  for (const [command, summary] of commands) {
    app.post(`/experiments/:id/${command.name}`, { schema: { ...schema, summary } }, async ({ params }, reply) => {
      const experiment = await control(params.id, async ({ id, status }) => {
        const state = experimentStateOf(status);
        if (status.endedAt && !(state === 'cancelled' && command.name === 'cancel'))
          throw new ConflictError(`experiment ${id} has already ended as ${state}; see: proctor experiments --help`);
        await commandExperiment(db, id, command);
      });
      return reply.code(202).send(experiment);
    });
  }

  app.post(
    '/experiments/:id/retry',
    { schema: { ...schema, summary: 'Run again what infrastructure ended', body: retrySchema } },
    async ({ params, body }, reply) =>
      reply.code(202).send(await control(params.id, ({ id }) => retryExperiment(services, id, body))),
  );

  app.post(
    '/experiments/:id/extend',
    {
      schema: {
        ...schema,
        summary: 'Add repeats or tasks, or move a cap; it is a further look',
        body: extensionSchema,
      },
    },
    async ({ params, body }, reply) =>
      reply.code(202).send(await control(params.id, (known) => extendExperiment(services, known, body))),
  );
};
