import { z } from 'zod';
import { checkRecordSchema } from './check.ts';
import { replySchema } from './conversation.ts';
import { scoreSchema } from './score.ts';

export const phaseSchema = z.enum(['plan', 'dispatch', 'rescue', 'oracle', 'score']);

export const stopReasonSchema = z.enum([
  'done',
  'partial',
  'blocked',
  'unresolved',
  'turns',
  'tokens',
  'seconds',
  'usd',
  'context',
  'limit',
]);
export type StopReason = z.infer<typeof stopReasonSchema>;

export const runErrorSchema = z.object({
  source: z.enum(['provider', 'sandbox', 'oracle', 'task']),
  message: z.string(),
});
export type RunError = z.infer<typeof runErrorSchema>;

export const waitCauseSchema = z
  .enum(['throttled', 'unreachable', 'engine', 'fault'])
  .describe('A fault is tried a bounded number of times; the others are waited out');
export type WaitCause = z.infer<typeof waitCauseSchema>;

export const toolResultSchema = z.object({
  id: z.string(),
  name: z.string(),
  text: z.string().describe('Exactly what the model is shown'),
  isError: z.boolean(),
  seconds: z.number(),
  invalid: z.literal(true).optional().describe('The call did not fit any tool, so nothing ran'),
  exitCode: z.int().nullable().optional(),
  timedOut: z.literal(true).optional(),
  outputBytes: z.int().optional(),
  truncated: z.literal(true).optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  description: string,
  shape: Shape,
): z.ZodObject<{ seq: z.ZodInt; at: z.ZodISODateTime; type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ seq: z.int(), at: z.iso.datetime(), type: z.literal(type), ...shape }).describe(description);
}

const ofTurn = { session: z.string(), turn: z.int() };
const ofSandbox = { session: z.string().nullable().describe('Null for the grading sandbox'), generation: z.int() };

/** A run's record is the list of these. Everything else that is known about a run is folded from it. */
export const runEventSchema = z
  .discriminatedUnion('type', [
    event('queued', 'The run waits for a place on a worker', {}),
    event('admitted', 'The run has a place', { worker: z.string() }),
    event('released', 'The run gave up its place, and keeps its sandbox', {}),
    event('paused', 'Nothing new starts until the run is resumed', { reason: z.string().nullable() }),
    event('resumed', 'The pause is over', {}),
    event('intervention', "An operator's message for the agent's next turn", { message: z.string() }),
    event('signal_rejected', 'A signal had no effect', { signal: z.string(), reason: z.string() }),
    event('phase', 'The run entered a phase', { phase: phaseSchema }),
    event('planned', 'The subtasks, each of which gets a session', { subtasks: z.array(z.object({ id: z.string() })) }),
    event('sandbox_started', 'A sandbox is ready', ofSandbox),
    event('sandbox_lost', 'A sandbox ended early', {
      ...ofSandbox,
      step: z.string(),
      byAgent: z.boolean().describe("Whether the agent's own command or code ended it"),
      message: z.string(),
    }),
    event('restored', 'A new sandbox has the last snapshot, without the processes or other files of the lost one', {
      ...ofSandbox,
      snapshot: z.string(),
    }),
    event('session_started', 'The opening of the conversation, and the starting state', {
      session: z.string(),
      system: z.string().nullable(),
      instruction: z.string(),
      snapshot: z.string(),
    }),
    event('reply', "The agent's half of a turn", {
      ...ofTurn,
      ...replySchema.shape,
      interventions: z.array(z.int()).describe('The seq of each intervention that this turn was the first to see'),
      seconds: z.number(),
      usd: z.number().nullable(),
      charged: z
        .object({ tokens: z.int(), usd: z.number() })
        .describe('Against the budget; estimated if usage is null'),
    }),
    event('tool_running', 'A call is taking a while', { ...ofTurn, index: z.int() }),
    event('results', "The sandbox's half of a turn", {
      ...ofTurn,
      results: z.array(toolResultSchema),
      reminder: z.string().optional(),
      snapshot: z.string(),
    }),
    event('waiting', 'A step will be tried again, at no cost to the budget', {
      step: z.string(),
      cause: waitCauseSchema,
      message: z.string(),
      seconds: z.number(),
    }),
    event('session_ended', 'The agent has stopped', {
      session: z.string(),
      stopReason: stopReasonSchema,
      detail: z.string(),
      seconds: z.number().optional().describe('Spent on a model call that the budget cut off'),
    }),
    event('failed', 'Infrastructure failed for good', { error: runErrorSchema }),
    event('check', 'A check has its verdict', { check: checkRecordSchema, output: z.string() }),
    event('ended', 'The last event of every run', {
      state: z.enum(['finished', 'cancelled', 'errored']),
      checks: z.array(checkRecordSchema),
      score: scoreSchema.nullable(),
    }),
  ])
  .meta({ id: 'RunEvent' });

export type RunEvent = z.infer<typeof runEventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'seq' | 'at'> : never;
/** An event before the log has given it a number and a time. */
export type NewEvent<Type extends RunEvent['type'] = RunEvent['type']> = Unstamped<EventOf<Type>>;

export function eventsOfType<Type extends RunEvent['type']>(events: readonly RunEvent[], type: Type): EventOf<Type>[] {
  return events.filter((candidate): candidate is EventOf<Type> => candidate.type === type);
}
