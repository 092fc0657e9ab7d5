import { trajectorySchema } from '../../core/atif/schema.ts';
import { trajectoryOf } from '../../core/atif/trajectory.ts';
import { ConflictError } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import { sinceRestart } from '../../core/restart.ts';
import type { RunDefinition } from '../../core/run.ts';
import { modelPatch } from '../../core/swe-bench/model-patch.ts';
import { modelNameOf, predictionSchema } from '../../core/swe-bench/prediction.ts';
import type { Database } from '../../db/database.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { type Routes, runParams } from './routes.ts';

export const runFormatRoutes: Routes = async (app, { services }) => {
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

  app.get(
    '/runs/:id/prediction',
    {
      schema: {
        ...schema,
        summary: "Get an ended run's changes as a row of a SWE-bench predictions file",
        response: { 200: predictionSchema },
      },
    },
    async ({ params: { id } }) => {
      const { definition, status } = await getRun(db, id);
      const { outcome, snapshots } = status;
      if (!outcome) throw new ConflictError(`run ${id} has not ended; wait for it with: proctor show ${id} --wait`);
      const { task, spec } = definition;
      const patch =
        snapshots &&
        (await modelPatch({
          read: (options) => services.diff(id, snapshots.first, snapshots.last, options),
          added: Object.keys(spec.files ?? {}),
        }));
      return { instance_id: task.name, model_name_or_path: modelNameOf(spec), model_patch: patch ?? '' };
    },
  );
};

/** A run's events, which for a regrade follow those of the run that did the work. */
async function workAndGrading(db: Database, { id, parent }: RunDefinition): Promise<RunEvent[]> {
  const own = sinceRestart(await RunLog.readEvents(db, id));
  if (parent?.kind !== 'regrade') return own;
  return [...(await workAndGrading(db, (await getRun(db, parent.id)).definition)), ...own];
}
