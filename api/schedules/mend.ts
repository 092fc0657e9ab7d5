import type { ScheduleDescription } from '@temporalio/client';
import { isOpen } from '../../core/schedules/night.ts';
import type { ScheduleRecord } from '../../core/schedules/schedule.ts';
import { commandExperiment } from '../../db/experiments.ts';
import { adoptPause, findNight, findSchedule, listSchedules, openNights } from '../../db/schedules.ts';
import type { Services } from '../services.ts';

/** Makes Temporal agree with Postgres, after a crash between a write to one and to the other. */
export async function mendSchedules({
  db,
  timers,
  workflows,
}: Pick<Services, 'db' | 'timers' | 'workflows'>): Promise<void> {
  for (const { id } of await openNights(db)) {
    const status = await workflows.statusOf(id);
    const night = status === 'RUNNING' ? undefined : await findNight(db, id);
    if (!night || !isOpen(night)) continue;
    // As with a run, whoever terminated its workflow wanted it ended.
    if (night.experiment && (status === 'TERMINATED' || status === 'CANCELLED')) {
      await commandExperiment(db, night.experiment, { name: 'cancel' });
      await workflows.wakeExperiment(night.experiment);
    }
    await timers.restart(night);
  }
  for (const schedule of await listSchedules(db)) await alignSchedule({ db, timers }, schedule);
  for (const name of await timers.names()) if (!(await findSchedule(db, name))) await timers.remove(name);
}

/** Postgres decides, except that a pause or a resume made in Temporal's own UI holds. */
export async function alignSchedule(
  { db, timers }: Pick<Services, 'db' | 'timers'>,
  schedule: ScheduleRecord,
): Promise<ScheduleDescription | null> {
  const timer = await timers.align(schedule);
  if (timer && timer.state.paused !== schedule.paused) await adoptPause(db, schedule, timer.state.paused);
  return timer;
}
