import { count, sum } from 'drizzle-orm';
import type { ExperimentState } from '../core/experiments/status.ts';
import type { RunState } from '../core/run-status.ts';
import type { Database } from './database.ts';
import { experiments, heads } from './schema.ts';

export function countRuns(db: Database): Promise<{ state: RunState; runs: number; usd: number; tokens: number }[]> {
  const { state, usd, tokens } = heads;
  return db
    .select({ state, runs: count(), usd: sum(usd).mapWith(Number), tokens: sum(tokens).mapWith(Number) })
    .from(heads)
    .groupBy(state);
}

export function countExperiments(db: Database): Promise<{ state: ExperimentState; experiments: number }[]> {
  return db.select({ state: experiments.state, experiments: count() }).from(experiments).groupBy(experiments.state);
}
