import { ConflictError } from '../../core/errors.ts';
import { planGrid } from '../../core/experiments/grid.ts';
import type { ExperimentSpec } from '../../core/experiments/spec.ts';
import { type ExperimentRecord, initialExperimentStatus } from '../../core/experiments/status.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { newId } from '../../core/ids.ts';
import { insertCells } from '../../db/cells.ts';
import { findSubmittedExperiment, insertBlueprints, insertExperiment } from '../../db/experiments.ts';
import type { Services } from '../services.ts';
import { planExperiment } from './plan.ts';

export interface ExperimentRequest {
  spec: ExperimentSpec;
  /** How many runs to make before pausing for a forecast. It is rounded up to whole groups. */
  pilot?: number | undefined;
  /** The schedule that is starting it. */
  schedule?: string;
}

/** Stores and starts an experiment, unless the same request has come under this key before. Gives its id. */
export async function submitExperiment(
  services: Services,
  request: ExperimentRequest,
  idempotencyKey: string | null,
): Promise<string> {
  const { db, workflows } = services;
  const { spec, pilot, schedule = null } = request;
  // A hash ignores the order of keys, and that of the arms names the baseline.
  const requestHash = hashOf([request, Object.keys(spec.arms ?? {})]);
  const earlier = idempotencyKey === null ? undefined : await findSubmittedExperiment(db, idempotencyKey);
  if (earlier?.requestHash === requestHash) return earlier.id;
  if (earlier)
    throw new ConflictError(`this Idempotency-Key made experiment ${earlier.id} from another request; use a new key`);

  const { design, blueprints } = await planExperiment(services, spec);
  const now = new Date();
  const status = initialExperimentStatus(pilot === undefined ? null : Math.ceil(pilot / design.arms.length), now);
  const id = newId('exp');
  const experiment: ExperimentRecord = {
    id,
    name: spec.name.normalize(),
    schedule,
    design,
    status,
    createdAt: now.toISOString(),
  };
  const isStored = await db.transaction(async (tx) => {
    if (!(await insertExperiment(tx, experiment, { idempotencyKey, requestHash }))) return false;
    await insertBlueprints(tx, id, blueprints);
    await insertCells(tx, experiment, planGrid(design));
    return true;
  });
  if (!isStored) return submitExperiment(services, request, idempotencyKey);
  // It is accepted once it is stored. If Temporal is away, the worker starts the workflow when it is back.
  await workflows.wakeExperiment(id).catch(() => {});
  return id;
}
