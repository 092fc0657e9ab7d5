import { z } from 'zod';
import { spendSchema } from './budget.ts';
import { checkRecordSchema, flagSchema } from './check.ts';
import { phaseSchema, type RunEvent, runErrorSchema, stopReasonSchema, waitCauseSchema } from './events.ts';
import { lessonSchema } from './harness/lessons.ts';
import { planSchema } from './harness/plan.ts';
import { pricesSchema } from './pricing.ts';
import type { Prompts } from './prompts.ts';
import { wireSchema } from './provider.ts';
import { changesBetween, checkChangeSchema } from './regrade.ts';
import { type ResolvedSpec, runSpecSchema } from './run-spec.ts';
import { type RunStatus, runStateSchema, stateOf } from './run-status.ts';
import { scoreSchema } from './score.ts';
import { sessionStatusSchema } from './session-status.ts';
import { verifierModeSchema } from './tasks/environment.ts';
import type { Task } from './tasks/task.ts';
import { roleSchema, usageSchema } from './usage.ts';

/** Raise one when a change could alter what an agent does, or what the same snapshot earns. */
export const versions = { harness: 1, oracle: 1 } as const;

export const backendNameSchema = z.enum(['docker', 'bubblewrap']);
export type BackendName = z.infer<typeof backendNameSchema>;

export const sandboxChoiceSchema = z.object({
  backend: backendNameSchema,
  backendNote: z.string().nullable().describe('Why automatic selection passed over Docker'),
  image: z.string().nullable(),
  imageId: z.string().nullable().describe("Null on bubblewrap, and until a task's own image is ready"),
  imageSubstitutes: z.record(z.string(), z.string()).optional().describe('Stand-ins, by the image that they replace'),
  workdir: z.string().nullable().describe('Null until the image is ready'),
  network: z.boolean().describe("The agent's"),
  verifier: verifierModeSchema,
  stateful: z.boolean().describe('Whether the task keeps state that no snapshot holds'),
  unenforced: z.array(z.string()).describe('Limits of the task that no backend can hold it to'),
  limitsEnforced: z.boolean().describe('Whether memory and process limits hold'),
});
export type SandboxChoice = z.infer<typeof sandboxChoiceSchema>;

const modelProvenanceSchema = z.object({
  provider: z.string().nullable(),
  baseUrl: z.string().nullable(),
  wire: wireSchema.nullable(),
  model: z.string().nullable().describe("The provider's own id for the model that was asked for"),
  scripted: z.boolean().describe('Whether a script answered instead of a model'),
  contextWindow: z.int().nullable(),
  quantization: z.string().nullable(),
  prices: pricesSchema.nullable(),
});
export type ModelProvenance = z.infer<typeof modelProvenanceSchema>;

const fixedProvenanceSchema = sandboxChoiceSchema.extend({
  ...modelProvenanceSchema.shape,
  judge: modelProvenanceSchema.nullable(),
  proctorVersion: z.string(),
  harnessVersion: z.int(),
  oracleVersion: z.int(),
});

const parentSchema = z.object({
  id: z.string(),
  kind: z.enum(['fork', 'regrade', 'follow-up']),
  turn: z.int().nullable(),
});
export type Parent = z.infer<typeof parentSchema>;

const membershipSchema = z.object({
  id: z.string(),
  arm: z.string(),
  repeat: z.int().describe('From 1'),
  round: z.int().optional().describe("Which of its arm's checkpoints it runs, from 1; absent for the arm's own model"),
});
export type Membership = z.infer<typeof membershipSchema>;

export const measureSchema = z
  .enum(['start', 'changes'])
  .describe('The checks of the starting state, or the lines that were added and removed in each file');
export type Measure = z.infer<typeof measureSchema>;

/** All that is fixed when a run is submitted. */
export interface RunDefinition {
  id: string;
  task: { name: string; digest: string };
  spec: ResolvedSpec;
  setup: string;
  key: string;
  parent: Parent | null;
  experiment: Membership | null;
  retryOf: string | null;
  provenance: z.infer<typeof fixedProvenanceSchema>;
  prompts: Prompts;
  /** Random, and never shown: what a sandbox must not foresee is derived from it. */
  salt: string;
  createdAt: string;
  /** What a study has it record beyond the usual. */
  measures?: Measure[];
  /** What its study passed on from the earlier runs of its chain. */
  carried?: unknown;
  /** Only in a run that tests its task, and not its agent. */
  validation?: true;
  /** Only in a run that another installation carried out. */
  importedAt?: string;
}

/** All that is known about a run at one moment. The rules of the harness are functions of this. */
export interface RunRecord {
  readonly definition: RunDefinition;
  readonly task: Task;
  readonly events: readonly RunEvent[];
  readonly status: RunStatus;
}

const helpers = ['judge', 'operator', 'rescue'] as const;

export const runSchema = z
  .object({
    id: z.string(),
    task: z.object({ name: z.string(), digest: z.string() }),
    spec: runSpecSchema.describe("Resolved: every default, models' full names, and the task's budget under the spec's"),
    setup: z.string().describe('Equal for runs that differ only in task and seed'),
    key: z.string().describe('Equal for runs that differ only in seed'),
    parent: parentSchema.nullable(),
    poolable: z
      .boolean()
      .describe('False for a run that has a parent, goes on with a chain, errored, or was steered by an operator'),
    experiment: membershipSchema.nullable(),
    retryOf: z
      .string()
      .nullable()
      .describe("The experiment's earlier attempt, whose sound work and its usage this run has"),
    provenance: fixedProvenanceSchema.extend({
      servedModel: z.string().nullable().describe('The model that the provider last said it used'),
    }),
    state: runStateSchema,
    phase: phaseSchema,
    pauseReason: z.string().nullable().describe('Set when Proctor itself paused the run'),
    pauseAfterTask: z.boolean().describe('Whether it is to pause when the running subtask or wave has ended'),
    waiting: z.object({ cause: waitCauseSchema, message: z.string() }).nullable(),
    stopReason: stopReasonSchema.nullable(),
    stopDetail: z.string().nullable().describe("The agent's summary, or the limit that stopped it"),
    error: runErrorSchema.nullable(),
    assisted: z.array(z.enum(helpers)),
    usage: usageSchema
      .extend({ byRole: z.partialRecord(roleSchema, usageSchema) })
      .describe('All that this run paid for: rescues included, and what a fork inherits left out'),
    spent: spendSchema.describe('Against the budget: of rescues only the dollars, and what a fork inherits included'),
    plan: planSchema.nullable(),
    sessions: z.array(sessionStatusSchema),
    checkpoints: z.object({ total: z.int(), offTrack: z.int() }),
    lessons: z.array(lessonSchema),
    compaction: z.object({ passes: z.int(), freedTokens: z.int(), seconds: z.number() }),
    invalidToolCalls: z.int(),
    restarts: z.int().describe('How often a stateful run began again; `usage` covers every attempt'),
    relaunches: z
      .object({ resumed: z.int(), restarted: z.int() })
      .describe('How often an external agent went on from its saved session, or began anew on the last snapshot'),
    flags: z.array(flagSchema),
    checks: z.array(checkRecordSchema),
    changedChecks: z
      .array(checkChangeSchema)
      .nullable()
      .describe('In a finished regrade: what differs from its parent'),
    score: scoreSchema.nullable(),
    createdAt: z.iso.datetime(),
    startedAt: z.iso.datetime().nullable(),
    endedAt: z.iso.datetime().nullable(),
    importedAt: z.iso.datetime().nullable().describe('Null unless another installation carried it out'),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof runSchema>;

/** The sandbox that a run had, for a fork or a regrade to have again. */
export function sandboxChoiceOf({ provenance }: RunDefinition, { prepared }: RunStatus): SandboxChoice {
  return sandboxChoiceSchema.parse({ ...provenance, ...prepared });
}

export function runOf(definition: RunDefinition, status: RunStatus): Run {
  const { id, task, spec, setup, key, parent, experiment, retryOf, provenance, createdAt } = definition;
  const { phase, pauseAfterTask, waiting, error, invalidToolCalls, checks, score, startedAt, endedAt } = status;
  const { usage, byRole, spent, plan, sessions, checkpoints, lessons, compaction, steered } = status;
  const help = { judge: checkpoints.offTrack > 0, operator: steered, rescue: sessions.some(({ rescues }) => rescues) };
  const isUnpriced = provenance.model !== null && provenance.prices === null && usage.workingSeconds > 0;
  return {
    id,
    task,
    spec,
    setup,
    key,
    parent,
    poolable: parent === null && definition.carried === undefined && !steered && status.outcome !== 'errored',
    experiment,
    retryOf,
    provenance: { ...provenance, ...status.prepared, servedModel: status.servedModel },
    state: stateOf(status),
    phase,
    pauseReason: status.pause?.reason ?? null,
    pauseAfterTask,
    waiting,
    stopReason: status.stop?.reason ?? null,
    stopDetail: status.stop?.detail ?? null,
    error,
    assisted: helpers.filter((helper) => help[helper]),
    usage: { ...usage, usd: isUnpriced ? null : usage.usd, byRole },
    spent,
    plan,
    sessions,
    checkpoints,
    lessons,
    compaction,
    invalidToolCalls,
    restarts: status.restarts,
    relaunches: status.relaunches,
    flags: status.flags,
    checks,
    changedChecks: status.parentChecks && score && changesBetween(status.parentChecks, checks),
    score,
    createdAt,
    startedAt,
    endedAt,
    importedAt: definition.importedAt ?? null,
  };
}
