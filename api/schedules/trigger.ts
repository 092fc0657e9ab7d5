import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError, UnavailableError } from '../../core/errors.ts';
import { isOpen, type Night } from '../../core/schedules/night.ts';
import type { ScheduleRecord } from '../../core/schedules/schedule.ts';
import { listNights } from '../../db/schedules.ts';
import type { Services } from '../services.ts';

const pollMs = 100;
const polls = 300;

/** Fires a schedule now, even a paused one, and gives the night once it has its experiment or has been refused. */
export async function triggerSchedule({ db, timers }: Services, schedule: ScheduleRecord): Promise<Night> {
  const { name } = schedule;
  const newest = async (): Promise<Night | undefined> => (await listNights(db, name, { limit: 1 }))[0];
  const last = await newest();
  if (last && isOpen(last)) {
    const work = last.endedAt ? 'is calling its webhook' : 'is running';
    throw new ConflictError(
      `night ${last.number} of "${name}" ${work}, and nights never overlap; see: proctor schedules show ${name}`,
    );
  }

  // Temporal would skip this firing while the last night's workflow closes, and give it that one's id in the same second.
  let [isFired, night] = [false, last];
  for (let poll = 0; poll < polls; poll++, await sleep(pollMs)) {
    night = await newest();
    if (night && night.id !== last?.id) {
      if (night.experiment || night.endedAt) break;
    } else if (!isFired && (!last || Math.abs(Date.now() - Date.parse(last.startedAt)) > 1000)) {
      isFired = (await timers.align(schedule))?.info.runningActions.length === 0;
      if (isFired) await timers.trigger(name);
    }
  }
  if (night && night.id !== last?.id) return night;
  throw new UnavailableError(`no worker has begun a night of "${name}" yet; see: proctor schedules show ${name}`);
}
