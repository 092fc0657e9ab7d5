import { standingSchema } from '../core/analysis/observation.ts';
import { ConflictError, InputError } from '../core/errors.ts';
import { isTighter, reachedCap } from '../core/experiments/caps.ts';
import { type Cell, failedByInfrastructure, isSecondChance } from '../core/experiments/cell.ts';
import { checkDesign, type Design, requireRoomFor } from '../core/experiments/design.ts';
import { hasFailedFollowUp, isAtFollowUp } from '../core/experiments/follow-up.ts';
import { planGrid } from '../core/experiments/grid.ts';
import { lookAhead, nextMoves } from '../core/experiments/moves.ts';
import type { Extension, Retry } from '../core/experiments/spec.ts';
import { changeStatus, type ExperimentRecord, isCap } from '../core/experiments/status.ts';
import { refuse } from '../core/experiments/templates.ts';
import { hashOf } from '../core/fingerprint.ts';
import { quote } from '../core/parse.ts';
import { studyOf } from '../core/studies/studies.ts';
import type { Task } from '../core/tasks/task.ts';
import { cellsThatAre, insertCells, saveCell, spentBy, tallyCells, waitingCells } from '../db/cells.ts';
import type { Database } from '../db/database.ts';
import { getBlueprint, insertBlueprints, withExperiment } from '../db/experiments.ts';
import { drawBlueprints, findTasks } from './plan-experiment.ts';
import type { Services } from './services.ts';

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

/** Adds tasks or repeats, or moves a cap. */
export async function extendExperiment(
  services: Services,
  known: ExperimentRecord,
  extension: Extension,
): Promise<void> {
  const { id } = known;
  const { repeats = 0, tasks: names = [], budget = {} } = extension;
  if (repeats + names.length + Object.keys(budget).length === 0)
    throw new InputError('say what to add: repeats, tasks or a new budget');
  const unpriced = budget.usd !== undefined && known.design.arms.find(({ priced }) => !priced);
  if (unpriced) {
    const cause = `a model of arm ${quote(unpriced.name)} had no price at submission, when prices were frozen`;
    refuse('budget.usd', `${cause}; cap tokens instead`);
  }
  requireRoomFor(known.design.tasks.length + new Set(names).size, known.design.arms, known.design.repeats + repeats);
  const tasks = await findTasks(services, names);
  const blueprints = await drawBlueprints(services, known.design, tasks);
  if (tasks.length > 0) await requireSameArms(services, known);

  await withExperiment(services.db, id, async (experiment, tx) => {
    const { design: earlier, status } = experiment;
    const old = tasks.find((task) => earlier.tasks.some(({ digest }) => digest === task.digest));
    if (old) refuse('tasks', `it already has ${quote(old.name)}; for more runs of it, add repeats`);
    if (tasks.length > 0 && hashOf(earlier.arms) !== hashOf(known.design.arms))
      throw new ConflictError(`experiment ${id} has just got a checkpoint from its trainer; try again`);
    const design: Design = {
      ...earlier,
      tasks: [...earlier.tasks, ...tasks.map(({ name, digest }) => ({ name, digest }))],
      caveats: caveatsOf(earlier, tasks),
      repeats: earlier.repeats + repeats,
      budget: { ...earlier.budget, ...budget },
    };
    checkDesign(design, tasks);
    experiment.design = design;
    const slots = planGrid(design, earlier);
    if (slots.length > 0 && status.halt === 'cancelled') {
      const cure = `take it up again first, with: proctor experiments retry ${id} --cancelled`;
      throw new ConflictError(`experiment ${id} was cancelled; ${cure}`);
    }
    await requireRoomToGoOn(tx, experiment);
    if (slots.length === 0 && status.endedAt && !isCap(status.halt)) {
      // It stays ended, and has room for a retry.
      if (reachedCap(earlier.budget, await spentBy(tx, experiment))) return;
      throw new ConflictError(`no cap ended experiment ${id}, so a new one adds no run; add repeats or tasks`);
    }
    await insertBlueprints(tx, id, blueprints);
    await insertCells(tx, experiment, slots);
    // To raise a cap before any verdict is not to look again. To lower one is to choose where the experiment stops.
    const isLook = slots.length > 0 || status.endedAt !== null || isTighter(design.budget, earlier.budget);
    const looks = status.looks + Number(isLook);
    experiment.status = changeStatus(status, { looks, halt: null, lookedAt: null, endedAt: null }, new Date());
    if (status.endedAt) await requireNextRun(tx, experiment);
  });
}

function caveatsOf({ study, arms, chains, caveats = [] }: Design, added: readonly Task[]): string[] | undefined {
  return study && [...new Set([...caveats, ...(studyOf(study).caveats?.(arms, added, chains) ?? [])])];
}

/** An experiment that its cap ended again at once would have paid a look for no run. */
async function requireNextRun(tx: Database, experiment: ExperimentRecord): Promise<void> {
  const { id, design } = experiment;
  const spent = await spentBy(tx, experiment);
  const [tallies, waiting] = [await tallyCells(tx, experiment), await waitingCells(tx, id, lookAhead(design))];
  const { halt } = nextMoves({ ...experiment, tallies, spent, open: [], waiting }, new Date()).status;
  if (!isCap(halt)) return;
  const problem = `has spent ${spent[halt]} of budget.${halt} (${design.budget[halt]}), and one more run of each arm would not fit`;
  throw new ConflictError(`experiment ${id} ${problem}; give a higher cap, with --budget ${halt}=AMOUNT`);
}

/** New tasks are resolved today, so each arm must still resolve as it did, or one arm would hold two set-ups. */
async function requireSameArms(services: Services, { id, design }: ExperimentRecord): Promise<void> {
  const first = await findTasks(
    services,
    design.tasks.slice(0, 1).map(({ digest }) => digest),
  );
  for (const { arm, round, definition } of await drawBlueprints(services, { ...design, study: undefined }, first)) {
    if (round === 0 && !design.arms.some(({ name, setup }) => name === arm && setup === definition.setup)) {
      const causes = "its provider's address, the sandbox or Proctor's prompts have changed";
      throw new ConflictError(
        `experiment ${id}: arm ${quote(arm)} cannot take new tasks, since ${causes}; add repeats`,
      );
    }
  }
}

async function requireRoomToGoOn(tx: Database, experiment: ExperimentRecord): Promise<void> {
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
