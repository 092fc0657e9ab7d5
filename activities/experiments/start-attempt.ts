import { randomUUID } from 'node:crypto';
import { continuedLog } from '../../core/continued-log.ts';
import type { StoredEvent } from '../../core/events.ts';
import type { Cell } from '../../core/experiments/cell.ts';
import { tasksBefore } from '../../core/experiments/chains.ts';
import { followUpArm, isAtFollowUp } from '../../core/experiments/follow-up.ts';
import { seedOf } from '../../core/experiments/grid.ts';
import type { ExperimentRecord } from '../../core/experiments/status.ts';
import { newId } from '../../core/ids.ts';
import type { RunDefinition } from '../../core/run.ts';
import { studyOf } from '../../core/studies/studies.ts';
import { entriesOf } from '../../core/text-files.ts';
import { cellsBeside, saveCell } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { getBlueprint } from '../../db/experiments.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun, insertRun } from '../../db/runs.ts';

/** Stores a cell's next run, and gives its id. It goes on from the last one's work wherever a snapshot can hold that. */
export async function startAttempt(tx: Database, experiment: ExperimentRecord, cell: Cell, now: Date): Promise<string> {
  const subject = isAtFollowUp(cell) ? cell.runs.at(-1) : undefined;
  const attempts = subject ? 'followUps' : 'runs';
  const blueprint = await getBlueprint(tx, experiment.id, subject ? { task: cell.task, arm: followUpArm } : cell);
  const retryOf = cell[attempts].at(-1) ?? null;
  const definition: RunDefinition = {
    ...blueprint,
    id: newId('run'),
    spec: { ...blueprint.spec, seed: seedOf(experiment.design.seed, cell) },
    parent: subject ? { id: subject, kind: 'follow-up', turn: null } : null,
    experiment: { id: experiment.id, arm: cell.arm, repeat: cell.repeat, ...(cell.round > 0 && { round: cell.round }) },
    retryOf,
    carried: subject ? undefined : await carriedTo(tx, experiment, cell),
    salt: randomUUID(),
    createdAt: now.toISOString(),
  };
  const goesOn = retryOf !== null && !cell.afresh && !blueprint.provenance.stateful;
  const continued = goesOn ? continuedLog(await RunLog.read(tx, retryOf), retryOf, now) : [];
  const log = subject && continued.length === 0 ? await followingLog(tx, subject, now) : continued;
  const { id } = definition;
  await insertRun(tx, definition, { idempotencyKey: null, requestHash: id }, log);
  await saveCell(tx, experiment.id, { ...cell, [attempts]: [...cell[attempts], id], open: id, afresh: false });
  return id;
}

async function carriedTo(tx: Database, { id, design }: ExperimentRecord, cell: Cell): Promise<unknown> {
  const tasks = tasksBefore(design, cell.task);
  if (!design.study || tasks.length === 0) return undefined;
  const earlier = await cellsBeside(tx, id, cell, tasks);
  return studyOf(design.study).carry?.(earlier.flatMap(({ followUpFacts }) => followUpFacts ?? []));
}

async function followingLog(tx: Database, subject: string, now: Date): Promise<StoredEvent[]> {
  const { definition, status } = await getRun(tx, subject);
  const { snapshots } = status;
  if (!snapshots) return [];
  const without = entriesOf(definition.spec.files).flatMap(({ kind, path }) => (kind === 'file' ? path : []));
  return [{ key: null, event: { seq: 1, at: now.toISOString(), type: 'following', snapshots, without } }];
}
