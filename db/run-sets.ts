import { and, eq, or, type SQL } from 'drizzle-orm';
import { type Attempt, attemptsAmong, isRegrade } from '../core/comparison/attempts.ts';
import { type Conditions, conditionsOf } from '../core/comparison/conditions.ts';
import type { RunSet } from '../core/comparison/request.ts';
import { oldestFirst, type RunSummary, summaryOf } from '../core/comparison/run-summary.ts';
import { NotFoundError, TooLargeError } from '../core/errors.ts';
import { hashOf } from '../core/fingerprint.ts';
import { limits } from '../core/limits.ts';
import type { RunDefinition } from '../core/run.ts';
import type { RunStatus } from '../core/run-status.ts';
import { extent } from '../core/statistics/summaries.ts';
import type { Database } from './database.ts';
import { digestsOf, inPool, inSet, isAnyOf, ofTasks, type PoolFilter } from './run-filters.ts';
import { heads, runs } from './schema.ts';
import { unstartedIn } from './unstarted-runs.ts';

/** Few enough that runs at work get their turn on the embedded database's one connection. */
const runsPerQuery = 250;

const roundOf = ({ experiment }: RunSummary): number => experiment?.round ?? 0;

export interface Pool {
  runs: RunSummary[];
  attemptOf(run: RunSummary): Attempt;
}

/** Reads many runs at once. A run's documents are large, so each is summarised once and read again only if its log grew. */
export class RunSets {
  private readonly summaries = new Map<string, { seq: number; summary: RunSummary }>();
  private readonly conditions = new Map<string, Conditions>();

  constructor(private readonly db: Database) {}

  async pool(filter: PoolFilter): Promise<Pool> {
    return this.withRelatives(await this.read(await inPool(this.db, filter)));
  }

  /** A regrade is in a set only if it is named, or if it stands in for a grading that failed. A follow-up is only if it is named. */
  async attempts(set: RunSet, tasks: readonly string[] = []): Promise<Attempt[]> {
    const digests = await digestsOf(this.db, tasks);
    // Read first, so that a run which starts meanwhile is found twice, and not missed.
    const unstarted = 'arm' in set ? await unstartedIn(this.db, set, digests) : [];
    const found = [...unstarted, ...(await this.read(and(await inSet(this.db, set), ofTasks(digests))))];
    if (found.length === 0) throw new NotFoundError('a set has no run of the given tasks; name others, or none');
    const ids = new Set(found.map(({ id }) => id));
    // An arm with a line of checkpoints is its last one.
    const last = 'arm' in set ? extent(found.map(roundOf))[1] : 0;
    const isOwn = (run: RunSummary): boolean =>
      roundOf(run) >= last && run.parent?.kind !== 'follow-up' && !(isRegrade(run) && ids.has(run.parent?.id ?? ''));
    const own = 'runs' in set ? found : found.filter(isOwn);
    return own.map((await this.withRelatives(found)).attemptOf);
  }

  private async withRelatives(found: RunSummary[]): Promise<Pool> {
    const known = new Map(found.map((run) => [run.id, run]));
    for (let latest = found; latest.length > 0; ) {
      const parents = latest.filter(isRegrade).flatMap(({ parent }) => parent?.id ?? []);
      const regrades = latest.flatMap(({ regradeKey }) => regradeKey ?? []);
      const relatives = await this.read(or(isAnyOf(runs.id, parents), isAnyOf(runs.key, regrades)));
      latest = relatives.filter(({ id }) => !known.has(id));
      for (const run of latest) known.set(run.id, run);
    }
    return { runs: found, attemptOf: attemptsAmong(oldestFirst([...known.values()])) };
  }

  private async read(where: SQL | undefined): Promise<RunSummary[]> {
    const listed = await this.db
      .select({ id: runs.id, seq: heads.seq })
      .from(runs)
      .innerJoin(heads, eq(heads.runId, runs.id))
      .where(where)
      .orderBy(runs.position)
      .limit(limits.pooledRuns + 1);
    if (listed.length > limits.pooledRuns) {
      const limit = limits.pooledRuns.toLocaleString('en');
      throw new TooLargeError(`that is more than the limit of ${limit} runs; name fewer tasks, set-ups or experiments`);
    }
    const stale = listed.filter(({ id, seq }) => this.summaries.get(id)?.seq !== seq).map(({ id }) => id);
    while (stale.length > 0) {
      const rows = await this.db
        .select({ definition: runs.definition, status: heads.status, seq: heads.seq })
        .from(runs)
        .innerJoin(heads, eq(heads.runId, runs.id))
        .where(isAnyOf(runs.id, stale.splice(0, runsPerQuery)));
      for (const { definition, status, seq } of rows) {
        const summary = summaryOf(definition, status, this.conditionsOf(definition, status));
        this.summaries.set(definition.id, { seq, summary });
      }
    }
    return listed.flatMap(({ id }) => this.summaries.get(id)?.summary ?? []);
  }

  /** Repeats share one object, which saves hashing their prompts, and lets a set drop them by identity. */
  private conditionsOf(definition: RunDefinition, status: RunStatus): Conditions {
    const { key, task, provenance } = definition;
    const likeness = hashOf([key, task.name, provenance, status.prepared, status.servedModel]);
    const conditions = this.conditions.get(likeness) ?? conditionsOf(definition, status);
    this.conditions.set(likeness, conditions);
    return conditions;
  }
}
