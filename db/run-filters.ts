import { and, type Column, eq, like, type SQL, sql } from 'drizzle-orm';
import type { RunSet } from '../core/comparison/request.ts';
import { InputError, NotFoundError } from '../core/errors.ts';
import { quote, suggest } from '../core/parse.ts';
import type { Database } from './database.ts';
import { runs, tasks } from './schema.ts';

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
  await Promise.all(experiments.map((id) => armsOf(db, id)));
  return and(
    await ofTasks(db, filter.tasks ?? []),
    setups.length > 0 ? isAnyOf(runs.setup, hashes) : undefined,
    experiments.length > 0 ? isAnyOf(runs.experimentId, experiments) : undefined,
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
  const arms = await armsOf(db, set.experiment);
  if (!arms.includes(set.arm)) {
    const problem = `experiment ${quote(set.experiment)} has no run in an arm ${quote(set.arm)}`;
    throw new NotFoundError(`${problem}; ${suggest(set.arm, arms)}`);
  }
  return and(eq(runs.experimentId, set.experiment), eq(runs.arm, set.arm));
}

/** A name means every version of its task. A digest may be cut to the 12 characters that are shown of it. */
export async function ofTasks(db: Database, names: readonly string[]): Promise<SQL | undefined> {
  if (names.length === 0) return undefined;
  const stored = await db.select({ name: tasks.name, digest: tasks.digest }).from(tasks);
  const digests = [...new Set(names)].flatMap((given) => {
    const name = given.normalize();
    const versions = stored.filter((task) => task.name === name || (name.length >= 12 && task.digest.startsWith(name)));
    if (versions.length > 0) return versions.map(({ digest }) => digest);
    throw new NotFoundError(`there is no task ${quote(given)}; list them with: proctor tasks list`);
  });
  return isAnyOf(runs.taskDigest, digests);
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

async function armsOf(db: Database, experiment: string): Promise<string[]> {
  const rows = await db.selectDistinct({ arm: runs.arm }).from(runs).where(eq(runs.experimentId, experiment));
  if (rows.length > 0) return rows.flatMap(({ arm }) => arm ?? []);
  throw new NotFoundError(`no run belongs to an experiment ${quote(experiment)}; give the id of one that has begun`);
}
