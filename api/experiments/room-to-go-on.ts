import { ConflictError } from '../../core/errors.ts';
import { reachedCap } from '../../core/experiments/caps.ts';
import type { ExperimentRecord } from '../../core/experiments/status.ts';
import { spentBy } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';

/** Refuses to reopen an experiment that is still stopping, or that has reached a cap. */
export async function requireRoomToGoOn(tx: Database, experiment: ExperimentRecord): Promise<void> {
  const { id, design, status } = experiment;
  if (status.halt && !status.endedAt)
    throw new ConflictError(`experiment ${id} is stopping; try again when it has ended`);
  const spent = await spentBy(tx, experiment);
  const cap = reachedCap(design.budget, spent);
  if (cap) {
    const cure = `raise it with: proctor experiments extend ${id} --budget ${cap}=AMOUNT`;
    throw new ConflictError(
      `experiment ${id} has spent ${spent[cap]} of budget.${cap} (${design.budget[cap]}); ${cure}`,
    );
  }
}
