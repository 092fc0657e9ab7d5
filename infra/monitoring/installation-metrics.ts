import { Gauge, Registry } from 'prom-client';
import { experimentStateSchema } from '../../core/experiments/status.ts';
import { runStateSchema } from '../../core/run-status.ts';
import { countExperiments, countRuns } from '../../db/counts.ts';
import type { Database } from '../../db/database.ts';
import { livingWorkers } from '../../db/workers.ts';

/** What holds for the whole installation. It is read from the database at each scrape, so no restart resets it. */
export async function installationMetrics(db: Database): Promise<Registry> {
  const [runs, experiments, workers] = [await countRuns(db), await countExperiments(db), await livingWorkers(db)];
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `proctor_${name}`, help, labelNames, registers: [registry] });

  const ofRuns = gauge('runs', 'Stored runs', 'state');
  for (const state of runStateSchema.options) ofRuns.set({ state }, runs.find((row) => row.state === state)?.runs ?? 0);
  const ofExperiments = gauge('experiments', 'Stored experiments', 'state');
  for (const state of experimentStateSchema.options)
    ofExperiments.set({ state }, experiments.find((row) => row.state === state)?.experiments ?? 0);

  const [usd, tokens] = [gauge('charged_usd', 'What runs have spent'), gauge('charged_tokens', 'The same, in tokens')];
  for (const row of runs) {
    usd.inc(row.usd);
    tokens.inc(row.tokens);
  }

  gauge('workers', 'Workers whose lease lasts').set(workers.length);
  const places = gauge('worker_places', 'How many runs a worker takes at once', 'worker');
  const taken = gauge('worker_places_taken', 'How many it has', 'worker');
  const closed = gauge('worker_closed', '1 while it takes no run, as when it drains or its disk is full', 'worker');
  for (const worker of workers) {
    places.set({ worker: worker.name }, worker.places);
    taken.set({ worker: worker.name }, worker.taken);
    closed.set({ worker: worker.name }, worker.closed ? 1 : 0);
  }
  return registry;
}
