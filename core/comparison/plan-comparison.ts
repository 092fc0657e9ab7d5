import { z } from 'zod';
import { addSpend, nothingSpent } from '../budget.ts';
import { ConflictError, InputError } from '../errors.ts';
import { stopReasonSchema } from '../events.ts';
import { hashOf } from '../fingerprint.ts';
import { planSchema, type Subtask } from '../harness/plan.ts';
import { quote } from '../parse.ts';
import { type Run, runSchema } from '../run.ts';
import { isPlanned } from '../run-spec.ts';
import type { SessionStatus } from '../session-status.ts';
import { type Matching, matcherSchema, type Plans, type Side, sides } from './plan-matching.ts';

export const planRequestSchema = z.strictObject({
  baseline: z.string().describe("A run's id"),
  candidate: z.string().describe('The id of another run of the same task'),
  model: z.string().min(1).optional().describe('Matches the subtasks; needed unless the plans are the same'),
});
export type PlanRequest = z.infer<typeof planRequestSchema>;

const effortSchema = z.object({
  turns: z.int(),
  tokens: z.int().nullable(),
  seconds: z.number(),
  usd: z.number().nullable(),
});
export type Effort = z.infer<typeof effortSchema>;

const workSchema = planSchema.shape.subtasks.element.extend({
  outcome: z.enum([...stopReasonSchema.options, 'unfinished', 'unstarted']).describe('How its last session stopped'),
  rescued: z.boolean(),
  ...effortSchema.shape,
});
export type Work = z.infer<typeof workSchema>;

const shareSchema = effortSchema.extend({ subtasks: z.array(workSchema) });
export type Share = z.infer<typeof shareSchema>;

const sideSchema = runSchema.pick({ id: true, state: true, score: true }).extend({
  overhead: effortSchema.describe('The planner, fixes and integration, which belong to no subtask'),
  total: effortSchema,
});

export const planComparisonSchema = z
  .object({
    task: z.string(),
    baseline: sideSchema,
    candidate: sideSchema,
    rows: z
      .array(
        z.object({
          baseline: shareSchema.nullable().describe("Null for a subtask that only the candidate's plan has"),
          candidate: shareSchema.nullable(),
          reason: z.string().nullable().describe("The matcher's"),
        }),
      )
      .describe("Each subtask is in one row. They are in the baseline's order, and then the candidate's"),
    matcher: matcherSchema.nullable().describe('Null when the plans are the same'),
    differences: z.array(z.string()).describe('What differs between the runs, besides their plans'),
  })
  .meta({ id: 'PlanComparison' });
export type PlanComparison = z.infer<typeof planComparisonSchema>;

type Runs = Record<Side, Run>;

/** Refuses, before any call is paid for, runs whose plans cannot be matched. */
export function plansOf({ baseline, candidate }: Runs): Plans {
  if (baseline.id === candidate.id) throw new InputError(`${baseline.id} is on both sides; name two different runs`);
  if (baseline.task.name !== candidate.task.name) {
    const tasks = `${quote(baseline.task.name)} and ${quote(candidate.task.name)}`;
    throw new InputError(`the runs are of different tasks, ${tasks}; name two runs of one task`);
  }
  return { baseline: subtasksOf(baseline), candidate: subtasksOf(candidate) };
}

/** Null unless the plans are the same, as two runs of a task's reference plan are. */
export function matchIdentical({ baseline, candidate }: Plans): Matching | null {
  if (hashOf(baseline) !== hashOf(candidate)) return null;
  return { matches: baseline.map(({ id }) => ({ baseline: [id], candidate: [id], reason: '' })), matcher: null };
}

export function comparePlans(runs: Runs, { matches, matcher }: Matching, differences: string[]): PlanComparison {
  const plans = plansOf(runs);
  const groups = sides.flatMap((side) =>
    plans[side].map(
      ({ id }) =>
        matches.find((match) => match[side].includes(id)) ?? { baseline: [], candidate: [], [side]: [id], reason: '' },
    ),
  );
  const rows = [...new Set(groups)].map((group) => ({
    baseline: shareOf(runs.baseline, group.baseline),
    candidate: shareOf(runs.candidate, group.candidate),
    reason: group.reason || null,
  }));
  const [baseline, candidate] = [sideOf(runs.baseline), sideOf(runs.candidate)];
  return { task: runs.baseline.task.name, baseline, candidate, rows, matcher, differences };
}

function subtasksOf({ id, plan, spec, endedAt }: Run): Subtask[] {
  if (plan) return plan.subtasks;
  if (!isPlanned(spec))
    throw new InputError(`${id} has no plan, as its harness is ${spec.harness}; name an orchestrated or parallel run`);
  throw new ConflictError(
    `${id} ${endedAt ? 'ended without a plan; name another run' : 'has no plan yet; wait for it'}`,
  );
}

function sideOf(run: Run): PlanComparison[Side] {
  const { id, state, score, sessions } = run;
  const overhead = sessions.filter(({ subtask }) => subtask === null);
  return { id, state, score, overhead: effortOf(run, overhead), total: effortOf(run, sessions) };
}

function shareOf(run: Run, ids: readonly string[]): Share | null {
  if (ids.length === 0) return null;
  const sessionsOf = (...of: string[]): SessionStatus[] =>
    run.sessions.filter(({ subtask }) => subtask !== null && of.includes(subtask));
  const subtasks = subtasksOf(run)
    .filter(({ id }) => ids.includes(id))
    .map((subtask): Work => {
      const sessions = sessionsOf(subtask.id);
      const outcome = sessions.length === 0 ? 'unstarted' : (sessions.at(-1)?.stopReason ?? 'unfinished');
      return { ...subtask, outcome, rescued: sessions.some(({ rescues }) => rescues), ...effortOf(run, sessions) };
    });
  return { ...effortOf(run, sessionsOf(...ids)), subtasks };
}

/** A session's spend holds estimates where usage or a price is unknown, and those are not shown as facts. */
function effortOf({ usage }: Run, sessions: readonly SessionStatus[]): Effort {
  const { turns, tokens, seconds, usd } = sessions.reduce((sum, { spent }) => addSpend(sum, spent), nothingSpent);
  return { turns, tokens: usage.inputTokens === null ? null : tokens, seconds, usd: usage.usd === null ? null : usd };
}
