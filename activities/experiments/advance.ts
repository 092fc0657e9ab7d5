import { hasAnswer } from '../../core/analysis/early-stop.ts';
import { analysisOf, observationsOf } from '../../core/experiments/analysis.ts';
import { pauseForBrokenArm } from '../../core/experiments/broken-arm.ts';
import { type Cell, settle } from '../../core/experiments/cell.ts';
import { waitsForChain } from '../../core/experiments/chains.ts';
import { isAtFollowUp, observed, settleFollowUp } from '../../core/experiments/follow-up.ts';
import { isTimeToLook, lookAhead, nextMoves } from '../../core/experiments/moves.ts';
import { armsToTrain, readyRound, waitsForCheckpoint } from '../../core/experiments/rounds.ts';
import { type ExperimentRecord, obey } from '../../core/experiments/status.ts';
import { secondsUntilAsk } from '../../core/experiments/training.ts';
import { sinceRestart } from '../../core/restart.ts';
import { type RunRecord, runOf } from '../../core/run.ts';
import type { ExperimentRef, Orders } from '../../core/steps.ts';
import { listCells, type OpenCell, openCells, saveCell, spentBy, tallyCells, waitingCells } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { withExperiment } from '../../db/experiments.ts';
import { RunLog } from '../../db/run-log.ts';
import { getTask } from '../../db/tasks.ts';
import { startAttempt } from './start-attempt.ts';

/** A run's end wakes its experiment. These are for a wake that a crash has lost. */
const restSeconds = { running: 5, paused: 60 };

/**
 * One step of an experiment, in one transaction: books the runs that have ended, and makes the next ones. Its orders
 * follow from what is stored and not from what it changed, so a step whose answer is lost costs nothing.
 */
export function advanceExperiment(db: Database, { experimentId: id }: ExperimentRef): Promise<Orders | null> {
  return withExperiment(db, id, async (experiment, tx) => {
    if (experiment.status.endedAt) return null;
    const { design } = experiment;
    const now = new Date();
    const open = await bookEndedRuns(tx, experiment);
    const waiting = await waitingCells(tx, id, lookAhead(design));
    const pending = [...open.map(({ cell }) => cell), ...waiting];
    if (design.earlyStopping) await lookForAnswer(tx, experiment, pending);
    const blocked = waiting.filter((cell) => waitsForChain(design, cell, pending) || waitsForCheckpoint(design, cell));

    const spent = await spentBy(tx, experiment, now);
    const commitments = open.map(({ cell, status }) => ({ arm: cell.arm, ...status.charged }));
    const tallies = Object.keys(design.budget).length > 0 ? await tallyCells(tx, experiment) : [];
    const { status, start, stopsRuns } = nextMoves(
      { ...experiment, tallies, spent, open: commitments, waiting, blocked },
      now,
    );
    experiment.status = status;
    if (status.endedAt) return null;

    const started: string[] = [];
    for (const cell of start) started.push(await startAttempt(tx, experiment, cell, now));
    const idsOf = (chosen: (run: OpenCell['status']) => boolean): string[] =>
      open.filter((run) => chosen(run.status)).map(({ definition }) => definition.id);
    const untilCap = (design.budget.wallSeconds ?? Number.POSITIVE_INFINITY) - spent.wallSeconds;
    const owed = armsToTrain(design, status, pending).map((arm) => ({ arm, wait: secondsUntilAsk(status, arm, now) }));
    const untilNews = Math.min(untilCap, ...owed.map(({ wait }) => wait));
    return {
      start: [...idsOf(({ place, startedAt, pause }) => place === 'none' && !startedAt && !pause), ...started],
      align: idsOf(({ pause }) => (status.pause ? !pause : pause?.withExperiment === true)),
      // Grading asks no model, so a cap lets it finish.
      cancel: idsOf(
        ({ phase }) => stopsRuns && (status.halt === 'cancelled' || (phase !== 'oracle' && phase !== 'score')),
      ),
      train: owed.flatMap(({ arm, wait }) =>
        wait > 0 ? [] : { experimentId: id, arm, round: readyRound(design, arm) },
      ),
      restSeconds: status.pause ? restSeconds.paused : Math.min(restSeconds.running, Math.max(untilNews, 1)),
    };
  });
}

/** Gives those that are still under way. */
async function bookEndedRuns(tx: Database, experiment: ExperimentRecord): Promise<OpenCell[]> {
  const open = await openCells(tx, experiment.id);
  for (const ended of open.filter(({ status }) => status.outcome)) {
    const { cell, status } = ended;
    const settled = await book(tx, experiment, ended);
    await saveCell(tx, experiment.id, settled);
    if (settled.standing !== 'errored' || status.error?.source !== 'provider') continue;
    const pause = pauseForBrokenArm(await tallyCells(tx, experiment), cell.arm, status.error.message);
    if (pause) experiment.status = obey(experiment.status, { name: 'pause', pause }, new Date());
  }
  return open.filter(({ status }) => !status.outcome);
}

async function book(tx: Database, experiment: ExperimentRecord, { cell, definition, status }: OpenCell): Promise<Cell> {
  const { study, retries } = experiment.design;
  const read = async (): Promise<RunRecord> => {
    const events = sinceRestart(await RunLog.readEvents(tx, definition.id));
    return { definition, status, events, task: await getTask(tx, definition.task.digest) };
  };
  if (study && isAtFollowUp(cell)) return settleFollowUp(cell, study, await read(), experiment.status);
  const settled = settle(cell, runOf(definition, status), experiment.status);
  return study && settled.standing === 'scored' ? observed(settled, study, await read(), retries) : settled;
}

async function lookForAnswer(tx: Database, experiment: ExperimentRecord, pending: readonly Cell[]): Promise<void> {
  const { status } = experiment;
  const [first] = pending.toSorted((a, b) => a.position - b.position);
  if (!first || !isTimeToLook(status, first)) return;
  const analysis = analysisOf(experiment);
  const observations = observationsOf(experiment, await listCells(tx, experiment), analysis.metric);
  experiment.status = { ...status, lookedAt: first.task, halt: hasAnswer(observations, analysis) ? 'answer' : null };
}
