import { formatDelivery, formatNextFirings, scheduleFacts, timeIn } from '../../core/render/schedule-words.ts';
import type { Night } from '../../core/schedules/night.ts';
import type { Schedule } from '../../core/schedules/schedule.ts';
import { safe, table } from '../output.ts';

export function formatSchedules(schedules: readonly Schedule[]): string {
  if (schedules.length === 0) return 'No schedules yet. Make one with: proctor schedules set NAME FILE --cron CRON';
  const rows = schedules.map((schedule) => {
    const { name, cron, timeZone, lastNight } = schedule;
    return [
      name,
      cron,
      timeZone,
      formatNextFirings(schedule, 1),
      lastNight ? `${lastNight.number}: ${lastNight.state}` : '',
    ];
  });
  const warnings = schedules.flatMap(({ name, warnings }) => warnings.map((text) => safe(`${name}: ${text}`)));
  return [table([['SCHEDULE', 'CRON', 'ZONE', 'NEXT', 'LAST NIGHT'], ...rows]), ...warnings].join('\n');
}

export function formatSchedule(schedule: Schedule & { nights?: readonly Night[] }): string {
  const { name, timeZone, nights = [], lastNight, warnings } = schedule;
  const rows = nights.map(({ number, startedAt, state, experiment, ledger, alerts }) => [
    number,
    timeIn(timeZone, startedAt),
    state,
    experiment ?? '',
    ledger ? `${ledger.scored}/${ledger.planned}` : '',
    alerts.map(formatDelivery).join('; '),
  ]);
  return [
    table([['Schedule', name], ...scheduleFacts(schedule)]),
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
