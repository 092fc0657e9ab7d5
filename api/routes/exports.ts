import { trajectoryOf } from '../../core/atif/trajectory.ts';
import { trajectorySchema } from '../../core/atif.ts';
import type { RunEvent } from '../../core/events.ts';
import { sinceRestart } from '../../core/restart.ts';
import type { RunDefinition } from '../../core/run.ts';
import type { Database } from '../../db/database.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { type Routes, runParams } from './routes.ts';

export const exportRoutes: Routes = async (app, { services }) => {
  const { db } = services;
  const schema = { tags: ['runs'], params: runParams };

  app.get(
    '/runs/:id/trajectory',
    { schema: { ...schema, summary: 'Get a run, as far as it has got, in ATIF', response: { 200: trajectorySchema } } },
    async ({ params }) => {
      const { definition, status } = await getRun(db, params.id);
      const task = await getTask(db, definition.task.digest);
      return trajectoryOf({ definition, status, task, events: await workAndGrading(db, definition) });
    },
  );
};

/** A run's events, which for a regrade follow those of the run that did the work. */
async function workAndGrading(db: Database, { id, parent }: RunDefinition): Promise<RunEvent[]> {
  const own = sinceRestart((await RunLog.read(db, id)).map(({ event }) => event));
  if (parent?.kind !== 'regrade') return own;
  return [...(await workAndGrading(db, (await getRun(db, parent.id)).definition)), ...own];
}
