import { ConflictError, NotFoundError } from '../../core/errors.ts';
import { changesOf, type ScoreByTurn, scoreByTurn, scoreByTurnSchema } from '../../core/score-by-turn.ts';
import { RunLog } from '../../db/run-log.ts';
import { findSubmittedRun, getRun, type StoredRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { resolveRegrade } from '../runs/regrade.ts';
import type { NewRun } from '../runs/resolve.ts';
import { submitRun } from '../runs/submit.ts';
import type { Services } from '../services.ts';
import { type Routes, runParams } from './routes.ts';

/** The grading is a run of its own, and so has a place, a log, and all of a run's durability and controls. */
export const scoreByTurnRoutes: Routes = async (app, { services }) => {
  const schema = { tags: ['runs'], params: runParams };

  app.post(
    '/runs/:id/score-by-turn',
    {
      schema: {
        ...schema,
        summary: "Grade each of an ended run's snapshots",
        description: 'It asks no model. Asking again starts nothing, unless the last grading was cut short.',
        response: { 202: scoreByTurnSchema },
      },
    },
    async ({ params: { id } }, reply) => {
      const { latest, nextKey } = await gradingsOf(services, id);
      if (!latest || latest.status.error || latest.status.outcome === 'cancelled') {
        await submitRun(services, { request: id, idempotencyKey: nextKey }, () => resolveGrading(services, id));
      }
      return reply.code(202).send(await report(services, id));
    },
  );

  app.get(
    '/runs/:id/score-by-turn',
    { schema: { ...schema, summary: 'Get when each check was won or lost', response: { 200: scoreByTurnSchema } } },
    ({ params: { id } }) => report(services, id),
  );
};

/** A header cannot hold a line break, so no caller's Idempotency-Key can be one of these. */
async function gradingsOf({ db }: Services, id: string): Promise<{ latest?: StoredRun; nextKey: string }> {
  for (let attempt = 1, latest: StoredRun | undefined; ; attempt += 1) {
    const nextKey = `score-by-turn\n${id}\n${attempt}`;
    const grading = await findSubmittedRun(db, nextKey);
    if (!grading) return { latest, nextKey };
    latest = grading;
  }
}

async function resolveGrading(services: Services, id: string): Promise<NewRun> {
  const others = [...new Set(changesOf(await RunLog.readEvents(services.db, id)).map(({ snapshot }) => snapshot))];
  const grading = await resolveRegrade(services, id, { others });
  if (others.length === 0) throw new ConflictError(`run ${id} has no snapshots of its own to grade`);
  return grading;
}

async function report(services: Services, id: string): Promise<ScoreByTurn> {
  const { definition } = await getRun(services.db, id);
  const { latest } = await gradingsOf(services, id);
  if (!latest) throw new NotFoundError(`run ${id} has not been scored by turn; ask with: proctor score-by-turn ${id}`);
  const task = await getTask(services.db, definition.task.digest);
  const grading = { ...latest, task, events: await RunLog.readEvents(services.db, latest.definition.id) };
  return scoreByTurn({ id, events: await RunLog.readEvents(services.db, id) }, grading);
}
