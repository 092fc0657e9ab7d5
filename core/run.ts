import { z } from 'zod';
import { checkRecordSchema } from './check.ts';
import { phaseSchema, runErrorSchema, stopReasonSchema, waitCauseSchema } from './events.ts';
import { pricesSchema } from './pricing.ts';
import type { Prompts } from './prompts.ts';
import { wireSchema } from './provider.ts';
import { type RunSpec, runSpecSchema } from './run-spec.ts';
import { type RunStatus, runStateSchema, stateOf, usageSchema } from './run-status.ts';
import { scoreSchema } from './score.ts';

/** Raise one when a change could alter what an agent does, or what the same snapshot earns. */
export const versions = { harness: 1, oracle: 1 } as const;

export const backendNameSchema = z.enum(['docker', 'bubblewrap']);
export type BackendName = z.infer<typeof backendNameSchema>;

export const sandboxChoiceSchema = z.object({
  backend: backendNameSchema,
  backendNote: z.string().nullable().describe('Why automatic selection passed over Docker'),
  image: z.string().nullable(),
  imageId: z.string().nullable(),
  workdir: z.string(),
  network: z.boolean(),
  limitsEnforced: z.boolean().describe('Whether memory and process limits hold'),
});
export type SandboxChoice = z.infer<typeof sandboxChoiceSchema>;

const fixedProvenanceSchema = sandboxChoiceSchema.extend({
  provider: z.string().nullable(),
  baseUrl: z.string().nullable(),
  wire: wireSchema.nullable(),
  model: z.string().nullable().describe("The provider's own id for the model that was asked for"),
  scripted: z.boolean().describe('Whether a script answered instead of a model'),
  contextWindow: z.int().nullable(),
  quantization: z.string().nullable(),
  prices: pricesSchema.nullable(),
  proctorVersion: z.string(),
  harnessVersion: z.int(),
  oracleVersion: z.int(),
});

/** All that is fixed when a run is submitted. */
export interface RunDefinition {
  id: string;
  task: { name: string; digest: string };
  spec: RunSpec;
  setup: string;
  key: string;
  provenance: z.infer<typeof fixedProvenanceSchema>;
  prompts: Prompts | null;
  createdAt: string;
}

export const runSchema = z
  .object({
    id: z.string(),
    task: z.object({ name: z.string(), digest: z.string() }),
    spec: runSpecSchema.describe("Resolved: the model's full name, and the task's budget under the spec's"),
    setup: z.string().describe('Equal for runs that differ only in task and seed'),
    key: z.string().describe('Equal for runs that differ only in seed'),
    parent: z.object({ id: z.string(), kind: z.enum(['fork', 'regrade']), turn: z.int().nullable() }).nullable(),
    experiment: z.object({ id: z.string(), arm: z.string(), repeat: z.int() }).nullable(),
    provenance: fixedProvenanceSchema.extend({
      servedModel: z.string().nullable().describe('The model that the provider last said it used'),
    }),
    state: runStateSchema,
    phase: phaseSchema,
    pauseReason: z.string().nullable().describe('Set when Proctor itself paused the run'),
    waiting: z.object({ cause: waitCauseSchema, message: z.string() }).nullable(),
    stopReason: stopReasonSchema.nullable(),
    stopDetail: z.string().nullable().describe("The agent's summary, or the limit that stopped it"),
    error: runErrorSchema.nullable(),
    assisted: z.array(z.enum(['judge', 'operator', 'rescue'])),
    usage: usageSchema,
    invalidToolCalls: z.int(),
    checks: z.array(checkRecordSchema),
    score: scoreSchema.nullable(),
    createdAt: z.iso.datetime(),
    startedAt: z.iso.datetime().nullable(),
    endedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof runSchema>;

export function runOf(definition: RunDefinition, status: RunStatus): Run {
  const { id, task, spec, setup, key, provenance, createdAt } = definition;
  const { phase, waiting, error, usage, invalidToolCalls, checks, score, startedAt, endedAt } = status;
  return {
    id,
    task,
    spec,
    setup,
    key,
    parent: null,
    experiment: null,
    provenance: { ...provenance, servedModel: status.servedModel },
    state: stateOf(status),
    phase,
    pauseReason: status.pause?.reason ?? null,
    waiting,
    stopReason: status.stop?.reason ?? null,
    stopDetail: status.stop?.detail ?? null,
    error,
    assisted: status.steered ? ['operator'] : [],
    usage,
    invalidToolCalls,
    checks,
    score,
    createdAt,
    startedAt,
    endedAt,
  };
}
