import { setTimeout as sleep } from 'node:timers/promises';
import { createLogUpdate } from 'log-update';
import type { Client } from '../../api/client.ts';
import type { Experiment } from '../../core/experiments/experiment.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import { detachOnInterrupt } from '../detach.ts';
import { Follower } from '../follow.ts';
import { exitCodes, note, oneLine, print } from '../output.ts';
import type { ReportFlags } from '../report/options.ts';
import { printReport } from '../report/print-report.ts';
import { formatExperiment, progressLine } from './format.ts';

const pollMs = 500;

/** Shows progress on stderr until the experiment has ended, or has paused by itself and so waits for the user. */
export async function watchExperiment(follower: Follower, id: string): Promise<Experiment> {
  const { stderr } = process;
  const screen = stderr.isTTY ? createLogUpdate(stderr, { showCursor: true }) : null;
  for (let shown = ''; ; await sleep(pollMs)) {
    const experiment = await follower.ask((client) => client.experiments.get(id));
    const { ledger, state, pause, endedAt } = experiment;
    // A log gets a line for each hundredth, and not one for each run.
    const milestone = `${state} ${Math.ceil((100 * ledger.pending) / ledger.planned)} ${experiment.trainings.length}`;
    if (screen) screen(oneLine(progressLine(experiment), (stderr.columns || 80) - 1));
    else if (milestone !== shown) note(progressLine(experiment));
    shown = milestone;
    if (!endedAt && (!pause || pause.by === 'operator')) continue;
    screen?.done();
    return experiment;
  }
}

/** Waits for an experiment, and prints its report. */
export async function attendExperiment(
  client: Client,
  id: string,
  flags: ReportFlags,
  reading: Reading,
): Promise<void> {
  detachOnInterrupt([id], 'experiment');
  const follower = new Follower(client);
  const experiment = await watchExperiment(follower, id);
  if (experiment.pause) print(experiment, formatExperiment);
  else await printReport(await follower.ask(({ experiments }) => experiments.report(id, reading)), flags);

  const { pause, ledger } = experiment;
  if (pause?.by === 'provider' || pause?.by === 'trainer' || (ledger.scored === 0 && ledger.errored > 0)) {
    process.exitCode = exitCodes.infrastructure;
  } else if (pause && (flags.failOn || experiment.design.study)) {
    // A job that waited for a verdict must not pass without one.
    note('The gate failed: the experiment is paused, and has no verdict.');
    process.exitCode = exitCodes.gate;
  }
}
