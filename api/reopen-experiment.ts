import { ConflictError, InputError } from '../core/errors.ts';
import { reachedCap } from '../core/experiments/caps.ts';
import { type Cell, failedByInfrastructure } from '../core/experiments/cell.ts';
import { checkDesign, type Design, requireRoomFor } from '../core/experiments/design.ts';
import { planGrid } from '../core/experiments/grid.ts';
import type { Extension, Retry } from '../core/experiments/spec.ts';
import { changeStatus, type ExperimentRecord, isCap, wallSecondsOf } from '../core/experiments/status.ts';
import { refuse } from '../core/experiments/templates.ts';
import { quote } from '../core/parse.ts';
import { cellsThatAre, chargesOf, insertCells, saveCell } from '../db/cells.ts';
import type { Database } from '../db/database.ts';
import { insertBlueprints, withExperiment } from '../db/experiments.ts';
import { drawBlueprints, findTasks } from './plan-experiment.ts';
import type { Services } from './services.ts';

/** Plans again the runs that infrastructure ended. No score is ever tried again. */
export function retryExperiment({ db }: Services, id: string, { cancelled, afresh = false }: Retry): Promise<void> {
  return withExperiment(db, id, async (experiment, tx) => {
    const { design, status } = experiment;
    if (status.halt === 'cancelled' && !cancelled)
      throw new ConflictError(`experiment ${id} was cancelled; to take it up again, add --cancelled`);
    await requireRoomToGoOn(tx, experiment);

    const isWanted = ({ standing, result }: Cell): boolean =>
      standing === 'cancelled' ? cancelled === true : result !== null && failedByInfrastructure(result);
    const cells = (await cellsThatAre(tx, id, ['errored', 'partial', 'cancelled'])).filter(isWanted);
    if (cells.length === 0 && status.halt !== 'cancelled')
      throw new ConflictError(
        `experiment ${id} has no run that infrastructure ended${cancelled ? ', or that was cancelled' : ''}`,
      );
    for (const cell of cells) {
      const retries = cell.retries + Number(cell.standing !== 'cancelled');
      await saveCell(tx, id, { ...cell, standing: 'pending', retries, retriesLeft: design.retries, afresh });
    }
    // An early stop stands, since its tasks are no longer whole until the retries have ended.
    const halt = status.halt === 'answer' ? status.halt : null;
    experiment.status = changeStatus(status, { halt, endedAt: null }, new Date());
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
  requireRoomFor(
    known.design.tasks.length + new Set(names).size,
    known.design.arms.length,
    known.design.repeats + repeats,
  );
  const tasks = await findTasks(services, names);
  const blueprints = await drawBlueprints(services, known.design.arms, tasks);
  if (tasks.length > 0) await requireSameArms(services, known);

  await withExperiment(services.db, id, async (experiment, tx) => {
    const { design: earlier, status } = experiment;
    const old = tasks.find((task) => earlier.tasks.some(({ digest }) => digest === task.digest));
    if (old) refuse('tasks', `it already has ${quote(old.name)}; for more runs of it, add repeats`);
    const design: Design = {
      ...earlier,
      tasks: [...earlier.tasks, ...tasks.map(({ name, digest }) => ({ name, digest }))],
      repeats: earlier.repeats + repeats,
      budget: { ...earlier.budget, ...budget },
    };
    checkDesign(design, tasks);
    experiment.design = design;
    const slots = planGrid(design, earlier);
    if (slots.length === 0 && status.endedAt && !isCap(status.halt))
      throw new ConflictError(`no cap ended experiment ${id}, so a new one adds no run; add repeats or tasks`);
    await requireRoomToGoOn(tx, experiment);
    await insertBlueprints(tx, id, blueprints);
    await insertCells(tx, experiment, slots);
    // To move the cap of an experiment that has given no verdict is not to look again.
    const looks = status.looks + Number(slots.length > 0 || status.endedAt !== null);
    experiment.status = changeStatus(status, { looks, halt: null, lookedAt: null, endedAt: null }, new Date());
  });
}

/** New tasks are resolved today, so each arm must still resolve as it did, or one arm would hold two set-ups. */
async function requireSameArms(services: Services, { id, design }: ExperimentRecord): Promise<void> {
  const first = await findTasks(
    services,
    design.tasks.slice(0, 1).map(({ digest }) => digest),
  );
  for (const { arm, definition } of await drawBlueprints(services, design.arms, first)) {
    if (!design.arms.some(({ name, setup }) => name === arm && setup === definition.setup)) {
      const causes = "its provider's address, the sandbox or Proctor's prompts have changed";
      throw new ConflictError(
        `experiment ${id}: arm ${quote(arm)} cannot take new tasks, since ${causes}; add repeats`,
      );
    }
  }
}

async function requireRoomToGoOn(tx: Database, { id, design, status }: ExperimentRecord): Promise<void> {
  if (status.halt && !status.endedAt)
    throw new ConflictError(`experiment ${id} is stopping; try again when it has ended`);
  const spent = { ...(await chargesOf(tx, id)).spent, wallSeconds: wallSecondsOf(status, new Date()) };
  const cap = reachedCap(design.budget, spent);
  if (cap) {
    const cure = `raise it with: proctor experiments extend ${id} --budget ${cap}=AMOUNT`;
    throw new ConflictError(
      `experiment ${id} has spent ${spent[cap]} of budget.${cap} (${design.budget[cap]}); ${cure}`,
    );
  }
}
