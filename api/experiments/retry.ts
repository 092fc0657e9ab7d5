import { standingSchema } from '../../core/analysis/observation.ts';
import { ConflictError } from '../../core/errors.ts';
import { type Cell, failedByInfrastructure, isSecondChance } from '../../core/experiments/cell.ts';
import { hasFailedFollowUp, isAtFollowUp } from '../../core/experiments/follow-up.ts';
import type { Retry } from '../../core/experiments/spec.ts';
import { changeStatus } from '../../core/experiments/status.ts';
import { cellsThatAre, saveCell } from '../../db/cells.ts';
import { getBlueprint, withExperiment } from '../../db/experiments.ts';
import type { Services } from '../services.ts';
import { requireRoomToGoOn } from './room-to-go-on.ts';

/** Plans again the runs that infrastructure ended. No score is ever tried again. */
export function retryExperiment({ db }: Services, id: string, { cancelled, afresh = false }: Retry): Promise<void> {
  return withExperiment(db, id, async (experiment, tx) => {
    const { design, status } = experiment;
    if (status.halt === 'cancelled' && !cancelled)
      throw new ConflictError(`experiment ${id} was cancelled; to take it up again, add --cancelled`);
    await requireRoomToGoOn(tx, experiment);

    const isWanted = (cell: Cell): boolean => {
      const { standing, result, open } = cell;
      if (result === null || open !== null) return false;
      if (standing === 'scored') return hasFailedFollowUp(cell);
      // A run that was cancelled with its experiment is stored as pending.
      if (standing === 'pending') return status.halt === 'cancelled';
      return standing === 'cancelled' ? cancelled === true : failedByInfrastructure(result);
    };
    const cells = (await cellsThatAre(tx, id, standingSchema.options)).filter(isWanted);
    if (cells.length === 0 && status.halt !== 'cancelled')
      throw new ConflictError(
        `experiment ${id} has no run that infrastructure ended${cancelled ? ', or that was cancelled' : ''}`,
      );
    const lost: string[] = [];
    for (const cell of cells) {
      const retries = cell.retries + Number(cell.standing !== 'cancelled' && cell.standing !== 'pending');
      await saveCell(tx, id, { ...cell, standing: 'pending', retries, retriesLeft: design.retries, afresh });
      const { stateful } = (await getBlueprint(tx, id, cell)).provenance;
      if (!isAtFollowUp(cell) && isSecondChance(cell, { afresh, stateful })) lost.push(cell.arm);
    }
    const begunAgain = design.arms.flatMap(({ name: arm }) => {
      const before = status.begunAgain?.find((entry) => entry.arm === arm)?.runs ?? 0;
      const runs = before + lost.filter((name) => name === arm).length;
      return runs > 0 ? { arm, runs } : [];
    });
    // An early stop stands until the retries have ended, when it is looked at again.
    const halt = status.halt === 'answer' ? status.halt : null;
    experiment.status = changeStatus(status, { halt, begunAgain, endedAt: null }, new Date());
  });
}
