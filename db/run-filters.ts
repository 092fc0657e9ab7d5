import { and, type Column, eq, like, type SQL, sql } from 'drizzle-orm';
import type { RunSet } from '../core/comparison/request.ts';
import { InputError, NotFoundError } from '../core/errors.ts';
import type { ExperimentRecord } from '../core/experiments/status.ts';
import { quote, suggest } from '../core/parse.ts';
import type { Database } from './database.ts';
import { getExperiment } from './experiments.ts';
import { runs, tasks } from './schema.ts';
import { isTask } from './tasks.ts';

// Each of these refuses a name that matches nothing, which would otherwise read as a result with fewer runs.

export interface PoolFilter {
  /** Names or digests. */
  tasks?: readonly string[] | undefined;
  /** Hashes, or their starts. */
  setups?: readonly string[] | undefined;
  experiments?: readonly string[] | undefined;
}

export async function inPool(db: Database, filter: PoolFilter): Promise<SQL | undefined> {
  const { setups = [], experiments = [] } = filter;
  const hashes = await Promise.all(setups.map((start) => wholeHash(db, 'setup', start)));
  const ids = await Promise.all(experiments.map(async (name) => (await findExperiment(db, name)).id));
  return and(
    ofTasks(await digestsOf(db, filter.tasks ?? [])),
    setups.length > 0 ? isAnyOf(runs.setup, hashes) : undefined,
    experiments.length > 0 ? isAnyOf(runs.experimentId, ids) : undefined,
  );
}

export async function inSet(db: Database, set: RunSet): Promise<SQL | undefined> {
  if ('setup' in set) return eq(runs.setup, await wholeHash(db, 'setup', set.setup));
  if ('key' in set) return eq(runs.key, await wholeHash(db, 'key', set.key));
  if ('runs' in set) {
    const rows = await db.select({ id: runs.id }).from(runs).where(isAnyOf(runs.id, set.runs));
    const stored = new Set(rows.map(({ id }) => id));
    const unknown = set.runs.find((id) => !stored.has(id));
    if (unknown !== undefined)
      throw new NotFoundError(`there is no run ${quote(unknown)}; list them with: proctor runs`);
    return isAnyOf(runs.id, set.runs);
  }
  const { id, arms } = await findExperiment(db, set.experiment);
  if (!arms.includes(set.arm)) {
    const problem = `experiment ${quote(set.experiment)} has no arm ${quote(set.arm)}`;
    throw new NotFoundError(`${problem}; ${suggest(set.arm, arms)}`);
  }
  return and(eq(runs.experimentId, id), eq(runs.arm, set.arm));
}

export async function digestsOf(db: Database, names: readonly string[]): Promise<string[]> {
  const digests: string[] = [];
  for (const name of new Set(names)) {
    const versions = await db.select({ digest: tasks.digest }).from(tasks).where(isTask(name));
    if (versions.length === 0)
      throw new NotFoundError(`there is no task ${quote(name)}; list them with: proctor tasks list`);
    digests.push(...versions.map(({ digest }) => digest));
  }
  return digests;
}

export function ofTasks(digests: readonly string[]): SQL | undefined {
  return digests.length > 0 ? isAnyOf(runs.taskDigest, digests) : undefined;
}

/** One parameter however many values there are, since a statement can have only 65,535. */
export function isAnyOf(column: Column, values: readonly string[]): SQL {
  return sql`${column} = any(${sql.param(values)}::text[])`;
}

async function wholeHash(db: Database, kind: 'setup' | 'key', start: string): Promise<string> {
  const column = runs[kind];
  const [first, second] = await db
    .selectDistinct({ hash: column })
    .from(runs)
    .where(like(column, `${start}%`))
    .limit(2);
  if (!first) throw new NotFoundError(`no run has the ${kind} ${start}; \`proctor leaderboard --json\` lists them`);
  if (second) throw new InputError(`more than one ${kind} starts with ${start}; give more of it`);
  return first.hash;
}

/** By id or name. Imported runs belong to an experiment that has no record here. */
export async function findExperiment(
  db: Database,
  name: string,
): Promise<{ id: string; arms: string[]; record?: ExperimentRecord }> {
  try {
    const record = await getExperiment(db, name);
    return { id: record.id, arms: record.design.arms.map((arm) => arm.name), record };
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    const rows = await db.selectDistinct({ arm: runs.arm }).from(runs).where(eq(runs.experimentId, name));
    if (rows.length === 0) throw error;
    return { id: name, arms: rows.flatMap(({ arm }) => arm ?? []) };
  }
}
