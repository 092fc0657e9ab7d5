import { expect, test } from 'vitest';
import { parseInput } from '../../../core/parse.ts';
import { scheduleRequestSchema } from '../../../core/schedules/schedule.ts';

const parse = (fields: object) =>
  parseInput(scheduleRequestSchema, { cron: '@daily', experiment: { name: 'e', tasks: ['t'] }, ...fields }, 'schedule');

test.each(['0 3 * * *', '0 3 * * MON-FRI', '0 3 1 * * # monthly', '0 0 3 1 * * 2030', '@every 6h'])(
  'the cron %j is left to Temporal',
  (cron) => expect(parse({ cron: ` ${cron}\n` }).cron).toBe(cron),
);

test.each([
  [{ cron: '0 0 3 * * *' }, /six fields/],
  [{ cron: '0 3 1 * MON' }, /both a day of the month and a weekday/],
  [{ cron: '0 0 3 1 * MON *' }, /both a day of the month and a weekday/],
  [{ cron: 'CRON_TZ=Asia/Tokyo 0 3 * * *' }, /give that as "timeZone"/],
  [{ timeZone: 'Local' }, /IANA name/],
  [{ timezone: 'UTC' }, /timezone/],
  [{ webhook: 'hooks.example.invalid/secret' }, /http or https URL/],
  [{ webhook: 'https://me:secret@example.invalid/' }, /user name or a password/],
])('%j is refused, without quoting a secret', (fields, message) => {
  expect(() => parse(fields)).toThrow(message);
  expect(() => parse(fields)).not.toThrow(/secret/);
});
