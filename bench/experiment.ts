import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../api/client.ts';
import type { Experiment } from '../core/experiments/experiment.ts';
import type { ExperimentSpecInput } from '../core/experiments/spec.ts';

export interface Batch {
  task: string;
  model: string;
  runs: number;
  atOnce: number;
}

const pollMs = 250;

/** Without retries, since a run that was made twice would hide a fault in a figure. */
export function experimentOf({ task, model, runs, atOnce }: Batch): ExperimentSpecInput {
  const arms = { scripted: { model, judge: false as const } };
  return { name: 'bench', tasks: [task], repeats: runs, concurrency: atOnce, retries: 0, arms };
}

/** Gives the experiment's id once it has ended, and throws unless all its runs passed. */
export async function runExperiment(
  client: Client,
  batch: Batch,
  watch: (experiment: Experiment) => unknown = () => {},
): Promise<string> {
  let experiment = await client.experiments.submit(experimentOf(batch));
  while (!experiment.endedAt) {
    if (experiment.pause) throw new Error(`the experiment paused: ${JSON.stringify(experiment.pause)}`);
    await sleep(pollMs);
    experiment = await client.experiments.get(experiment.id);
    await watch(experiment);
  }
  const { ledger, arms } = await client.experiments.report(experiment.id);
  if (ledger.scored !== batch.runs || arms[0]?.mean !== 1)
    throw new Error(
      `not every run passed: ${ledger.scored} of ${batch.runs} were scored, at ${arms[0]?.mean} on average`,
    );
  return experiment.id;
}
