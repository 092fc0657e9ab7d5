import { randomUUID } from 'node:crypto';
import { continuedLog } from '../../core/continued-log.ts';
import type { Cell } from '../../core/experiments/cell.ts';
import { seedOf } from '../../core/experiments/grid.ts';
import type { ExperimentRecord } from '../../core/experiments/status.ts';
import { newId } from '../../core/ids.ts';
import type { RunDefinition } from '../../core/run.ts';
import { saveCell } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { getBlueprint } from '../../db/experiments.ts';
import { RunLog } from '../../db/run-log.ts';
import { insertRun } from '../../db/runs.ts';

/** Stores a cell's next run, and gives its id. It goes on from the last one's work wherever a snapshot can hold that. */
export async function startAttempt(tx: Database, experiment: ExperimentRecord, cell: Cell, now: Date): Promise<string> {
  const blueprint = await getBlueprint(tx, experiment.id, cell);
  const retryOf = cell.runs.at(-1) ?? null;
  const definition: RunDefinition = {
    ...blueprint,
    id: newId('run'),
    spec: { ...blueprint.spec, seed: seedOf(experiment.design.seed, cell) },
    experiment: { id: experiment.id, arm: cell.arm, repeat: cell.repeat },
    retryOf,
    salt: randomUUID(),
    createdAt: now.toISOString(),
  };
  const goesOn = retryOf !== null && !cell.afresh && !blueprint.provenance.stateful;
  const log = goesOn ? continuedLog(await RunLog.read(tx, retryOf), retryOf, now) : [];
  const { id } = definition;
  await insertRun(tx, definition, { idempotencyKey: null, requestHash: id }, log);
  await saveCell(tx, experiment.id, { ...cell, runs: [...cell.runs, id], open: id, afresh: false });
  return id;
}
