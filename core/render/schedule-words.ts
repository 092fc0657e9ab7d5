import type { Alert } from '../schedules/night.ts';
import type { Schedule } from '../schedules/schedule.ts';
import { count } from './figures.ts';

export function formatDelivery({ delivery, attempts, error }: Alert): string {
  if (delivery === 'none') return 'no webhook';
  return error ? `${delivery} after ${count(attempts, 'attempt')}, ${error}` : delivery;
}

/** Swedish dates are written as in ISO 8601. */
export function timeIn(timeZone: string, time: string): string {
  return new Date(time).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
}

export function formatNextFirings({ paused, nextFirings, timeZone }: Schedule, most: number): string {
  if (paused) return 'paused';
  return (
    nextFirings
      .slice(0, most)
      .map((time) => timeIn(timeZone, time))
      .join(', ') || 'never'
  );
}

export function scheduleFacts(schedule: Schedule): [name: string, value: string][] {
  const { cron, timeZone, experiment, pinTasks, baseline, webhook, skipped, missed } = schedule;
  const facts: [string, string][] = [
    ['Fires', `${cron} (${timeZone})`],
    ['Next', formatNextFirings(schedule, 3)],
    ['Experiment', `${experiment.name}: ${count(experiment.tasks.length, 'task')}${pinTasks ? ', pinned' : ''}`],
    ['Compared with', baseline ?? 'the last usable night'],
    ['Webhook', webhook ?? 'none'],
  ];
  return skipped + missed > 0 ? [...facts, ['Not fired', `${skipped} skipped, ${missed} too late to catch up`]] : facts;
}
