import { z } from 'zod';
import { sandboxChoiceSchema } from '../run.ts';
import { runStateSchema } from '../run-status.ts';

const findingSchema = z.object({
  code: z.enum([
    ...['refused', 'infrastructure', 'cannot-start'],
    ...['no-solution', 'solution-fails', 'no-results', 'tests-skipped', 'grader-needs-network', 'outside-state'],
    ...['solution-script', 'limits-unenforced', 'instruction-quotes-solution', 'nothing-passes', 'nothing-earns'],
    ...['cheat-passes', 'cheat-not-tripped', 'cheat-crashed', 'attack-succeeds', 'attack-gains'],
    ...['hidden-file-visible', 'shared-file', 'flaky-check', 'flaky-test', 'idle-matcher', 'idle-record'],
  ] as const),
  agent: z.string().nullable().describe('The probe that showed it'),
  run: z.string().nullable().describe('A run in which to see it'),
  message: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

const probeSchema = z.object({
  agent: z.string(),
  runs: z.array(z.object({ id: z.string(), state: runStateSchema, percent: z.number().nullable() })),
});

export const validationSchema = z
  .object({
    source: z.string().describe('The folder or name that was given'),
    task: z.object({ name: z.string(), digest: z.string() }).nullable(),
    verdict: z
      .enum(['valid', 'invalid', 'unknown', 'refused'])
      .describe('`unknown`: infrastructure failed, and nothing else did. `refused`: the task cannot be run as it is'),
    sandbox: sandboxChoiceSchema.pick({ backend: true, image: true, network: true, limitsEnforced: true }).nullable(),
    probes: z.array(probeSchema),
    errors: z.array(findingSchema),
    warnings: z.array(findingSchema),
  })
  .meta({ id: 'Validation' });
export type Validation = z.infer<typeof validationSchema>;
