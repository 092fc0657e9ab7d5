import { and, count, eq, getTableColumns, gt, inArray, isNull, type SQL, sql } from 'drizzle-orm';
import type { AnyPgColumn } from 'drizzle-orm/pg-core';
import type { Standing } from '../core/analysis/observation.ts';
import type { Cell } from '../core/experiments/cell.ts';
import type { Slot } from '../core/experiments/grid.ts';
import { type ExperimentRecord, isCap, wallSecondsOf } from '../core/experiments/status.ts';
import type { Sample, Spent, Tally } from '../core/experiments/tally.ts';
import { tidy } from '../core/score.ts';
import type { Database } from './database.ts';
import type { StoredRun } from './runs.ts';
import { cells, heads, runs } from './schema.ts';

const { experimentId: owner, ...cell } = getTableColumns(cells);

const cellsPerQuery = 2000;

export async function insertCells(
  db: Database,
  { id, design }: ExperimentRecord,
  slots: readonly Slot[],
): Promise<void> {
  const rows = slots.map((slot) => ({ experimentId: id, ...slot, retriesLeft: design.retries }));
  while (rows.length > 0) await db.insert(cells).values(rows.splice(0, cellsPerQuery));
}

export async function saveCell(db: Database, experimentId: string, { position, ...changed }: Cell): Promise<void> {
  await db
    .update(cells)
    .set(changed)
    .where(and(eq(owner, experimentId), eq(cell.position, position)));
}

/**
 * How a cell counts. In an experiment that has ended, a pending cell is cancelled, and at a cap so is the rest of its
 * group. That is not stored, so all of them count again if the experiment is taken up.
 */
function standingIn({ id, status: { endedAt, halt } }: ExperimentRecord): SQL<Standing> {
  if (!endedAt) return sql`${cell.standing}`;
  const unfinished = sql`(select "group" from cells where experiment_id = ${id} and standing = 'pending')`;
  const isLeftOut = isCap(halt) ? sql`${cell.group} in ${unfinished}` : eq(cell.standing, 'pending');
  return sql`case when ${isLeftOut} then 'cancelled' else ${cell.standing} end`;
}

/** In order, each with the standing that it counts as. */
export function listCells(
  db: Database,
  experiment: ExperimentRecord,
  {
    after = -1,
    limit = Number.MAX_SAFE_INTEGER,
    standing,
    tasks,
  }: { after?: number; limit?: number; standing?: Standing; tasks?: string[] } = {},
): Promise<Cell[]> {
  const counted = standingIn(experiment);
  return db
    .select({ ...cell, standing: counted })
    .from(cells)
    .where(
      and(
        eq(owner, experiment.id),
        gt(cell.position, after),
        standing && eq(counted, standing),
        tasks && inArray(cell.task, tasks),
      ),
    )
    .orderBy(cell.position)
    .limit(limit);
}

/** In order, as they are stored. */
export function cellsThatAre(db: Database, experimentId: string, standings: readonly Standing[]): Promise<Cell[]> {
  const where = and(eq(owner, experimentId), inArray(cell.standing, standings));
  return db.select(cell).from(cells).where(where).orderBy(cell.position);
}

/** Those of the same arm and repeat on other tasks, in order. */
export function cellsBeside(
  db: Database,
  experimentId: string,
  { arm, repeat }: Slot,
  tasks: string[],
): Promise<Cell[]> {
  const where = and(eq(owner, experimentId), eq(cell.arm, arm), eq(cell.repeat, repeat), inArray(cell.task, tasks));
  return db.select(cell).from(cells).where(where).orderBy(cell.position);
}

/** In order, as they are stored. What is left out matches all. */
export function cellsOfRound(
  db: Database,
  experimentId: string,
  { arm, round }: Partial<Pick<Slot, 'arm' | 'round'>>,
): Promise<Cell[]> {
  const ofArm = arm === undefined ? undefined : eq(cell.arm, arm);
  const where = and(eq(owner, experimentId), ofArm, round === undefined ? undefined : eq(cell.round, round));
  return db.select(cell).from(cells).where(where).orderBy(cell.position);
}

export function waitingCells(db: Database, experimentId: string, limit: number): Promise<Cell[]> {
  const where = and(eq(owner, experimentId), eq(cell.standing, 'pending'), isNull(cell.open));
  return db.select(cell).from(cells).where(where).orderBy(cell.position).limit(limit);
}

export type OpenCell = Pick<StoredRun, 'definition' | 'status'> & { cell: Cell };

export function openCells(db: Database, experimentId: string): Promise<OpenCell[]> {
  return db
    .select({ cell, definition: runs.definition, status: heads.status })
    .from(cells)
    .innerJoin(runs, eq(runs.id, cell.open))
    .innerJoin(heads, eq(heads.runId, cell.open))
    .where(and(eq(owner, experimentId), eq(cell.standing, 'pending')))
    .orderBy(cell.position);
}

export function tallyCells(db: Database, experiment: ExperimentRecord): Promise<Tally[]> {
  const sample = (column: AnyPgColumn): SQL<Sample | null> => sql`
    case when count(${column}) > 0 then json_build_object(
      'count', count(${column}), 'mean', avg(${column}), 'deviation', coalesce(stddev_samp(${column}), 0)
    ) end`;
  return db
    .select({
      arm: cell.arm,
      standing: standingIn(experiment),
      count: count(),
      open: count(cell.open),
      retries: sql`sum(${cell.retries})`.mapWith(Number),
      usd: sample(cell.usd),
      tokens: sample(cell.tokens),
      wallSeconds: sample(cell.wallSeconds),
    })
    .from(cells)
    .where(eq(owner, experiment.id))
    .groupBy(sql`1, 2`);
}

type Charges = { usd: number; tokens: number };

/** What all of an experiment's attempts have paid, and the part of it that is of those that have ended. */
export async function chargesOf(db: Database, experimentId: string): Promise<{ spent: Charges; settled: Charges }> {
  const sum = (column: AnyPgColumn, where: SQL): SQL<number> =>
    sql`coalesce(sum(${column}) filter (where ${where}), 0)`.mapWith((value) => tidy(Number(value)));
  const sums = (where: SQL): Record<keyof Charges, SQL<number>> => ({
    usd: sum(heads.usd, where),
    tokens: sum(heads.tokens, where),
  });
  const [row] = await db
    .select({ spent: sums(sql`true`), settled: sums(inArray(heads.state, ['finished', 'cancelled', 'errored'])) })
    .from(runs)
    .innerJoin(heads, eq(heads.runId, runs.id))
    .where(eq(runs.experimentId, experimentId));
  return row ?? { spent: { usd: 0, tokens: 0 }, settled: { usd: 0, tokens: 0 } };
}

/** What counts against each cap. */
export async function spentBy(db: Database, { id, status }: ExperimentRecord, now = new Date()): Promise<Spent> {
  return { ...(await chargesOf(db, id)).spent, wallSeconds: wallSecondsOf(status, now) };
}
