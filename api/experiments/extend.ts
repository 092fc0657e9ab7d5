import { ConflictError, InputError } from '../../core/errors.ts';
import { isTighter, reachedCap } from '../../core/experiments/caps.ts';
import { checkDesign, type Design, requireRoomFor } from '../../core/experiments/design.ts';
import { planGrid } from '../../core/experiments/grid.ts';
import { lookAhead, nextMoves } from '../../core/experiments/moves.ts';
import type { Extension } from '../../core/experiments/spec.ts';
import { changeStatus, type ExperimentRecord, isCap } from '../../core/experiments/status.ts';
import { refuse } from '../../core/experiments/templates.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { quote } from '../../core/parse.ts';
import { studyOf } from '../../core/studies/studies.ts';
import type { Task } from '../../core/tasks/task.ts';
import { insertCells, spentBy, tallyCells, waitingCells } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { insertBlueprints, withExperiment } from '../../db/experiments.ts';
import type { Services } from '../services.ts';
import { drawBlueprints, findTasks } from './plan.ts';
import { requireRoomToGoOn } from './room-to-go-on.ts';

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
