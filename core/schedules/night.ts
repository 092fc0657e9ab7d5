import { z } from 'zod';
import { ledgerSchema } from '../analysis/observation.ts';
import { gateSchema, reportSchema } from '../analysis/report.ts';

const trendSchema = z.object({
  arm: z.string(),
  before: z.number().nullable().describe('The mean over `tasks`'),
  tonight: z.number().nullable(),
  tasks: z.int().describe('Those that are scored both times, and have not changed'),
  ...reportSchema.shape.comparisons.element.pick({ difference: true, interval: true, pAdjusted: true }).shape,
  verdict: z.enum(['regressed', 'improved', 'inconclusive']),
  summary: z.string(),
});
export type Trend = z.infer<typeof trendSchema>;

const changeSchema = z.object({
  field: z.string().describe('Such as `task`, `tasks`, `servedModel`, `image.id`, `proctorVersion` or `repeats`'),
  arms: z.array(z.string()).describe('Empty for a change to the whole experiment'),
  summary: z.string(),
});
export type Change = z.infer<typeof changeSchema>;

const sinceSchema = z.object({
  experiment: z.string().describe("The last usable night's, or the pinned baseline"),
  metric: z.string(),
  arms: z.array(trendSchema),
  changes: z.array(changeSchema),
});
export type Since = z.infer<typeof sinceSchema>;

const measuredSchema = reportSchema.pick({ metric: true, range: true, level: true }).extend({
  arms: z.array(reportSchema.shape.arms.element.pick({ name: true, mean: true, interval: true })),
});

const alertSchema = z.object({
  id: z.string().describe('The same on every attempt to deliver it'),
  reasons: z.array(z.enum(['failed', 'regressed', 'gate', 'paused'])),
  text: z.string(),
  delivery: z.enum(['pending', 'delivered', 'failed', 'none']).describe('`none` if there is no webhook'),
  attempts: z.int(),
  error: z.string().nullable().describe('Why the last attempt failed'),
});
export type Alert = z.infer<typeof alertSchema>;

export const nightSchema = z
  .object({
    id: z.string().describe("Its workflow's"),
    schedule: z.string(),
    number: z.int().describe('From 1'),
    experiment: z.string().nullable().describe('Null until it is submitted, and if it was refused'),
    state: z.enum(['running', 'passed', 'regressed', 'gated', 'failed']).describe('`gated` failed its `failOn`'),
    summary: z.string().nullable().describe('In plain words, once it has ended'),
    ledger: ledgerSchema.nullable(),
    gate: gateSchema.nullable(),
    measured: measuredSchema
      .nullable()
      .describe("Each arm's mean over all its tasks, once the experiment has finished"),
    since: sinceSchema.nullable().describe('Null if there was nothing to compare'),
    alerts: z.array(alertSchema),
    startedAt: z.iso.datetime(),
    endedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: 'Night' });
export type Night = z.infer<typeof nightSchema>;

export function newNight(identity: Pick<Night, 'id' | 'schedule' | 'number'>, now: Date): Night {
  const unknown = {
    experiment: null,
    summary: null,
    ledger: null,
    gate: null,
    measured: null,
    since: null,
    endedAt: null,
  };
  return { ...identity, state: 'running', ...unknown, alerts: [], startedAt: now.toISOString() };
}

/** Whether its workflow has anything left to do. */
export function isOpen({ endedAt, alerts }: Night): boolean {
  return endedAt === null || alerts.some(({ delivery }) => delivery === 'pending');
}

/** Those that a later night may be compared with. */
export const usableStates = ['passed', 'regressed', 'gated'] as const satisfies Night['state'][];
