import { z } from 'zod';

const findingSchema = z.object({
  status: z.enum(['ok', 'degraded', 'fatal']),
  detail: z.string(),
  remedy: z.string().nullable(),
});
export type Finding = z.infer<typeof findingSchema>;

export const preflightSchema = z
  .object({
    verdict: z.enum(['runnable', 'blocked']).describe('Blocked when any check is fatal'),
    checks: z.array(
      findingSchema.extend({
        name: z.enum([
          'temporal',
          'database',
          'sandbox',
          'disk',
          'agent',
          'task',
          'model',
          'context',
          'service',
          'run',
        ]),
      }),
    ),
  })
  .meta({ id: 'Preflight' });
export type Preflight = z.infer<typeof preflightSchema>;
export type PreflightCheck = Preflight['checks'][number];

export function preflightOf(checks: PreflightCheck[]): Preflight {
  return { verdict: checks.some((check) => check.status === 'fatal') ? 'blocked' : 'runnable', checks };
}

export function ok(detail: string): Finding {
  return { status: 'ok', detail, remedy: null };
}

/** Proctor's error messages give the cause, a semicolon, and the next step. */
export function fatal(message: string): Finding {
  const split = message.lastIndexOf('; ');
  if (split === -1) return { status: 'fatal', detail: message, remedy: 'see service.log in the data folder' };
  return { status: 'fatal', detail: message.slice(0, split), remedy: message.slice(split + 2) };
}
