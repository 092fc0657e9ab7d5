import { count } from '../core/render/figures.ts';
import type { Alert, Night } from '../core/schedules/night.ts';
import type { Schedule } from '../core/schedules/schedule.ts';
import { safe, table } from './output.ts';

export function formatSchedules(schedules: readonly Schedule[]): string {
  if (schedules.length === 0) return 'No schedules yet. Make one with: proctor schedules set NAME FILE --cron CRON';
  const rows = schedules.map(({ name, cron, timeZone, nextFirings: [next], lastNight, paused }) => [
    name,
    cron,
    timeZone,
    paused ? 'paused' : next ? timeIn(timeZone, next) : 'never',
    lastNight ? `${lastNight.number}: ${lastNight.state}` : '',
  ]);
  const warnings = schedules.flatMap(({ name, warnings }) => warnings.map((text) => safe(`${name}: ${text}`)));
  return [table([['SCHEDULE', 'CRON', 'ZONE', 'NEXT', 'LAST NIGHT'], ...rows]), ...warnings].join('\n');
}

export function formatSchedule(schedule: Schedule & { nights?: readonly Night[] }): string {
  const { name, cron, timeZone, paused, nextFirings, experiment, baseline, webhook, skipped, missed } = schedule;
  const { nights = [], lastNight, pinTasks, warnings } = schedule;
  const facts = [
    ['Schedule', name],
    ['Fires', `${cron} (${timeZone})`],
    [
      'Next',
      paused
        ? 'paused'
        : nextFirings
            .slice(0, 3)
            .map((time) => timeIn(timeZone, time))
            .join(', '),
    ],
    ['Experiment', `${experiment.name}: ${count(experiment.tasks.length, 'task')}${pinTasks ? ', pinned' : ''}`],
    ['Compared with', baseline ?? 'the last usable night'],
    ['Webhook', webhook ?? 'none'],
    ...(skipped + missed > 0 ? [['Not fired', `${skipped} skipped, ${missed} too late to catch up`]] : []),
  ];
  const rows = nights.map(({ number, startedAt, state, experiment, ledger, alerts }) => [
    number,
    timeIn(timeZone, startedAt),
    state,
    experiment ?? '',
    ledger ? `${ledger.scored}/${ledger.planned}` : '',
    alerts.map(formatDelivery).join('; '),
  ]);
  return [
    table(facts),
    ...(rows.length > 0 ? [table([['NIGHT', 'BEGAN', 'STATE', 'EXPERIMENT', 'SCORED', 'ALERTS'], ...rows])] : []),
    ...(rows.length > 0 && lastNight ? [formatNight(lastNight)] : []),
    ...warnings.map((warning) => safe(`Warning: ${warning}`)),
  ].join('\n\n');
}

export function formatNight({ number, schedule, state, experiment, summary, alerts }: Night): string {
  const lines = [
    `Night ${number} of ${schedule}: ${state}`,
    summary,
    ...alerts.map((alert) => `Alert (${alert.reasons.join(', ')}): ${formatDelivery(alert)}`),
    experiment && `See: proctor ${summary ? 'report' : 'experiments show'} ${experiment}`,
  ];
  return safe(lines.filter(Boolean).join('\n'));
}

function formatDelivery({ delivery, attempts, error }: Alert): string {
  if (delivery === 'none') return 'no webhook';
  return error ? `${delivery} after ${count(attempts, 'attempt')}, ${error}` : delivery;
}

/** Swedish dates are written as in ISO 8601. */
function timeIn(timeZone: string, time: string): string {
  return new Date(time).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
}
