import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError, UnavailableError } from '../../core/errors.ts';
import { type Run, runSchema } from '../../core/run.ts';
import { type SignalName, signalKey, signalSchemas } from '../../core/signals.ts';
import { findEvent } from '../../db/events.ts';
import { getExperiment } from '../../db/experiments.ts';
import { readRun } from '../runs/read.ts';
import type { Services } from '../services.ts';
import { type Routes, runParams } from './routes.ts';

const summaries: Record<SignalName, string> = {
  pause: 'Pause a run: the call in flight finishes, or with `afterTask` the subtask or wave, and nothing new starts',
  resume: 'Resume a paused run',
  intervene: "Send a message to the agent's next turn",
};

const recording = { polls: 200, intervalMs: 25 };

export const runControlRoutes: Routes = async (app, { services }) => {
  const schema = { tags: ['runs'], params: runParams, response: { 202: runSchema } };

  for (const name of ['pause', 'resume', 'intervene'] as const) {
    app.post(
      `/runs/:id/${name}`,
      { schema: { ...schema, summary: summaries[name], body: signalSchemas[name] } },
      async ({ params, body }, reply) => reply.code(202).send(await signal(services, params.id, name, body)),
    );
  }

  app.post(
    '/runs/:id/cancel',
    { schema: { ...schema, summary: 'Cancel a run; its state is `cancelled` once its sandboxes are gone' } },
    async ({ params: { id } }, reply) => {
      const run = await readRun(services.db, id);
      if (run.state !== 'cancelled') {
        refuseIfEnded(run);
        await services.workflows.start(id, true);
        await services.workflows.cancel(id);
      }
      return reply.code(202).send(run);
    },
  );
};

/** Answers once the signal is in the run's log, so that whatever the caller does next comes after it. */
async function signal(services: Services, runId: string, name: SignalName, body: { id?: string }): Promise<Run> {
  const { id = randomUUID() } = body;
  const before = await readRun(services.db, runId);
  refuseIfEnded(before);
  if (name === 'resume') await refuseIfExperimentIsPaused(services, before);
  if (!(await services.workflows.signal(runId, name, { ...body, id }))) {
    refuseIfEnded(await readRun(services.db, runId));
    throw new UnavailableError(`the workflow of run ${runId} is being started; try again shortly`);
  }

  for (let poll = 0; poll < recording.polls; poll += 1) {
    const run = await readRun(services.db, runId);
    const effect = await findEvent(services.db, runId, signalKey(name, id));
    if (effect?.type === 'signal_rejected') throw new ConflictError(`run ${runId}: ${effect.reason}`);
    if (effect) break;
    refuseIfEnded(run);
    await sleep(recording.intervalMs);
  }
  // If no worker has recorded it yet, Temporal keeps it until one does.
  return readRun(services.db, runId);
}

async function refuseIfExperimentIsPaused({ db }: Services, { id, experiment }: Run): Promise<void> {
  if (experiment && (await getExperiment(db, experiment.id)).status.pause)
    throw new ConflictError(
      `the experiment of run ${id} is paused; go on with: proctor experiments resume ${experiment.id}`,
    );
}

function refuseIfEnded({ id, state, endedAt }: Run): void {
  if (endedAt) throw new ConflictError(`run ${id} has already ended as ${state}`);
}
