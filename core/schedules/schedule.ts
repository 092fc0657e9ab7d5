import { z } from 'zod';
import { experimentSpecSchema } from '../experiments/spec.ts';
import { nightSchema } from './night.ts';

const day = 24 * 60 * 60;

export const scheduleNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be up to 64 letters, digits, "-", "_" and ".", such as nightly-prompts');

/** Temporal parses it. These are the forms that it would accept, and read otherwise than the user meant. */
const cronSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine((cron) => !/TZ=/.test(cron), 'must not name a time zone; give that as "timeZone"')
  .refine(
    (cron) => fieldsOf(cron).length !== 6,
    'has six fields; give five (minute, hour, day, month, weekday), or seven with seconds first and the year last',
  )
  .refine((cron) => {
    const fields = fieldsOf(cron);
    const [, , dayOfMonth = '*', , weekday = '*'] = fields.length === 7 ? fields.slice(1) : fields;
    return dayOfMonth.startsWith('*') || weekday.startsWith('*');
  }, 'has both a day of the month and a weekday, on which crons disagree; make one of them *');

function fieldsOf(cron: string): string[] {
  return cron.match(/^[^#]*/)?.[0].match(/\S+/g) ?? [];
}

/** Temporal also takes `Local` and other files of its host, in which no client could show a time. */
function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const timingSchema = z.strictObject({
  cron: cronSchema.describe('Such as `0 3 * * *`, `@daily` or `@every 6h`'),
  timeZone: z
    .string()
    .min(1)
    .max(100)
    .refine(isTimeZone, 'must be an IANA name, such as Europe/Berlin or UTC')
    .default('UTC')
    .describe('An IANA name'),
  catchUpSeconds: z
    .int()
    .min(10)
    .max(366 * day)
    .default(day)
    .describe('How late a firing may still be made, if the service was down'),
});
export type Timing = z.infer<typeof timingSchema>;

const definitionSchema = timingSchema.extend({
  experiment: experimentSpecSchema,
  pinTasks: z.boolean().default(false).describe('Resolve the names of tasks now, and not at each firing'),
  baseline: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe('A finished experiment to compare each night with, in place of the night before'),
});
export type ScheduleDefinition = z.infer<typeof definitionSchema>;

const webhookSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .max(2000)
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not have a user name or a password');

export const scheduleRequestSchema = definitionSchema
  .extend({ webhook: webhookSchema.nullable().optional().describe('Write-only. Left out it is kept; null removes it') })
  .meta({ id: 'ScheduleRequest' });
export type ScheduleRequest = z.infer<typeof scheduleRequestSchema>;
export type ScheduleRequestInput = z.input<typeof scheduleRequestSchema>;

export interface ScheduleRecord {
  name: string;
  definition: ScheduleDefinition;
  /** The keys of those that its models are reached through. */
  providers: string[];
  webhook: { origin: string; sealedUrl: string } | null;
  paused: boolean;
  updatedAt: string;
}

export const scheduleSchema = z
  .object({
    name: z.string(),
    ...definitionSchema.shape,
    webhook: z.string().nullable().describe('Its origin only, since the rest may be a secret'),
    paused: z.boolean(),
    nextFirings: z.array(z.iso.datetime()),
    skipped: z.int().describe('Firings that came while a night was open, or behind another that was caught up'),
    missed: z.int().describe('Firings that were more than `catchUpSeconds` late'),
    lastNight: nightSchema.nullable(),
    warnings: z.array(z.string()).describe('What may keep the next night from running, or from showing a regression'),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof scheduleSchema>;
