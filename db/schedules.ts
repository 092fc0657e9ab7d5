import { and, desc, eq, inArray, lt } from 'drizzle-orm';
import { NotFoundError } from '../core/errors.ts';
import { quote } from '../core/parse.ts';
import { isOpen, type Night, newNight, usableStates } from '../core/schedules/night.ts';
import type { ScheduleRecord } from '../core/schedules/schedule.ts';
import type { Database } from './database.ts';
import { nights, schedules } from './schema.ts';

/** A schedule that exists keeps its pause, and its webhook unless one is given. */
export async function saveSchedule(
  db: Database,
  { name, ...given }: Pick<ScheduleRecord, 'name' | 'definition' | 'providers'> & Partial<ScheduleRecord>,
): Promise<void> {
  const set = { ...given, updatedAt: new Date().toISOString() };
  await db
    .insert(schedules)
    .values({ name, ...set })
    .onConflictDoUpdate({ target: schedules.name, set });
}

export async function findSchedule(db: Database, name: string): Promise<ScheduleRecord | undefined> {
  return (await db.select().from(schedules).where(eq(schedules.name, name)))[0];
}

export async function getSchedule(db: Database, name: string): Promise<ScheduleRecord> {
  const found = await findSchedule(db, name);
  if (!found) throw new NotFoundError(`there is no schedule ${quote(name)}; list them with: proctor schedules`);
  return found;
}

export function listSchedules(db: Database): Promise<ScheduleRecord[]> {
  return db.select().from(schedules).orderBy(schedules.name);
}

export async function pauseSchedule(db: Database, name: string, paused: boolean): Promise<void> {
  await db.update(schedules).set({ paused, updatedAt: new Date().toISOString() }).where(eq(schedules.name, name));
}

/** For a pause or a resume that Temporal has already. Does nothing if the schedule has changed since it was read. */
export async function adoptPause(db: Database, { name, updatedAt }: ScheduleRecord, paused: boolean): Promise<void> {
  await db
    .update(schedules)
    .set({ paused })
    .where(and(eq(schedules.name, name), eq(schedules.updatedAt, updatedAt)));
}

/** Its nights go with it, and their experiments stay. */
export async function deleteSchedule(db: Database, name: string): Promise<void> {
  await db.delete(schedules).where(eq(schedules.name, name));
}

export async function hasScheduledWork(db: Database): Promise<boolean> {
  return (
    (await db.$count(schedules, eq(schedules.paused, false))) + (await db.$count(nights, eq(nights.open, true))) > 0
  );
}

/**
 * Stores a night, once. It stores none for a schedule that is gone or has a night open: Temporal skips such a firing
 * by itself, but not one whose store has lost track of the open night.
 */
export function beginNight(db: Database, schedule: string, id: string): Promise<Night | undefined> {
  return db.transaction(async (tx) => {
    const where = eq(schedules.name, schedule);
    const locked = await tx.select({ name: schedules.name }).from(schedules).where(where).for('no key update');
    const known = await findNight(tx, id);
    const [last] = await listNights(tx, schedule, { limit: 1 });
    if (known || locked.length === 0 || (last && isOpen(last))) return known;
    const night = newNight({ id, schedule, number: (last?.number ?? 0) + 1 }, new Date());
    await tx.insert(nights).values(rowOf(night));
    return night;
  });
}

/** Gives the night as changed, unless its schedule has been deleted. */
export function changeNight(db: Database, id: string, change: (night: Night) => Night): Promise<Night | undefined> {
  return db.transaction(async (tx) => {
    const [row] = await tx.select().from(nights).where(eq(nights.id, id)).for('no key update');
    const night = row && change(row.night);
    if (night && night !== row.night) await tx.update(nights).set(rowOf(night)).where(eq(nights.id, id));
    return night;
  });
}

export async function findNight(db: Database, id: string): Promise<Night | undefined> {
  return (await db.select().from(nights).where(eq(nights.id, id)))[0]?.night;
}

/** Newest first. `after` is the number of the last night on the page before. */
export async function listNights(
  db: Database,
  schedule: string,
  { after, limit, usable }: { after?: number; limit: number; usable?: true },
): Promise<Night[]> {
  const where = and(
    eq(nights.schedule, schedule),
    after === undefined ? undefined : lt(nights.number, after),
    usable && inArray(nights.state, usableStates),
  );
  return (await db.select().from(nights).where(where).orderBy(desc(nights.number)).limit(limit)).map(
    ({ night }) => night,
  );
}

export async function openNights(db: Database): Promise<Night[]> {
  return (await db.select().from(nights).where(eq(nights.open, true))).map(({ night }) => night);
}

function rowOf(night: Night): typeof nights.$inferInsert {
  const { id, schedule, number, state } = night;
  return { id, schedule, number, state, open: isOpen(night), night };
}
