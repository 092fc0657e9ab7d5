import { keyVariablesOf } from '../../core/default-providers.ts';
import { blindSpotsOf } from '../../core/schedules/blind-spots.ts';
import type { Night } from '../../core/schedules/night.ts';
import type { Schedule, ScheduleRecord } from '../../core/schedules/schedule.ts';
import { getExperiment } from '../../db/experiments.ts';
import { listNights } from '../../db/schedules.ts';
import type { Services } from '../services.ts';
import { alignSchedule } from './mend.ts';

const firingsShown = 5;

/** Brings Temporal's copy up to date first, so that the firings shown are those of what is stored. */
export async function readSchedule(services: Services, record: ScheduleRecord): Promise<Schedule> {
  const { name, definition, webhook, updatedAt } = record;
  const timer = await alignSchedule(services, record);
  const paused = timer?.state.paused ?? record.paused;
  const [lastNight = null] = await listNights(services.db, name, { limit: 1 });
  const firings = paused ? [] : (timer?.info.nextActionTimes ?? []);
  return {
    name,
    ...definition,
    webhook: webhook && `${webhook.origin}/…`,
    paused,
    nextFirings: firings.slice(0, firingsShown).map((time) => time.toISOString()),
    skipped: timer?.info.numActionsSkippedOverlap ?? 0,
    missed: timer?.info.numActionsMissedCatchupWindow ?? 0,
    lastNight,
    warnings: [
      ...(await keyWarnings(services, record)),
      ...(await pauseWarnings(services, lastNight)),
      ...blindSpotsOf(definition, lastNight),
    ],
    updatedAt,
  };
}

async function keyWarnings(services: Services, schedule: ScheduleRecord): Promise<string[]> {
  const registered = await services.providers.list();
  // A background service has the variables of whichever shell happened to start it.
  const lent = (await services.describe()).background ? ['lent', 'environment'] : ['lent'];
  return schedule.providers.flatMap((key) => {
    const found = registered.find(({ provider }) => provider.key === key);
    if (!found) return `Provider "${key}" has been removed, so its nights fail; add it again, or name another model.`;
    const store = `Store one with: proctor providers update ${key} --api-key-stdin`;
    if (lent.some((source) => source === found.keySource))
      return `The key of provider "${key}" is only lent: it is in memory, and a restart of the service loses it. ${store}`;
    const needsKey = found.keySource === 'unreadable' || keyVariablesOf(found.provider).length > 0;
    return needsKey && !found.apiKey ? `Provider "${key}" has no usable key, so its nights fail. ${store}` : [];
  });
}

async function pauseWarnings({ db }: Services, night: Night | null): Promise<string[]> {
  if (!night?.experiment || night.endedAt || !(await getExperiment(db, night.experiment)).status.pause) return [];
  return [
    `Night ${night.number} is paused, and holds up the next; go on with: proctor experiments resume ${night.experiment}`,
  ];
}
