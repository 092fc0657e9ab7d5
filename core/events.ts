import { z } from 'zod';
import { checkRecordSchema, flagSchema, testOutcomeSchema } from './check.ts';
import { strategySchema, viewSchema } from './compaction/view.ts';
import { replySchema } from './conversation.ts';
import { triedClaimSchema } from './findings/claim.ts';
import { fixFactsSchema } from './findings/judge-fix.ts';
import { exchangeSchema } from './gateway/exchange.ts';
import { assignmentSchema, conflictSchema } from './harness/assignment.ts';
import { lessonSchema } from './harness/lessons.ts';
import { planSchema } from './harness/plan.ts';
import { checkedCandidateSchema, judgedProposalSchema } from './induction/candidates.ts';
import { verdictSchema } from './judge/verdict.ts';
import { scoreSchema } from './score.ts';
import { httpExchangeSchema, stackOutcomeSchema } from './stack/outcome.ts';
import { meteringSchema } from './usage.ts';

export const phaseSchema = z.enum(['plan', 'dispatch', 'rescue', 'oracle', 'score']);
export type Phase = z.infer<typeof phaseSchema>;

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

const toolResultSchema = z.object({
  id: z.string(),
  name: z.string(),
  text: z.string().describe('Exactly what the model is shown, until the conversation is compacted'),
  original: z.string().optional().describe('The output as it was kept, where `text` is an extract of it'),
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

const ofTurn = {
  session: z.string(),
  turn: z.int().describe('Counted in the session; a rescue counts on from the session that it rescues'),
};
const runTurn = z.int().describe("Counted over all sessions, in the order of their replies; a fork's `turn`");
const ofSandbox = { sandbox: z.string(), generation: z.int() };
const ofCheck = {
  check: checkRecordSchema,
  output: z.string(),
  cases: z
    .array(z.tuple([z.string(), testOutcomeSchema]))
    .optional()
    .describe("Each test's worst outcome, by an id that `require` and the two lists accept"),
  rewards: z.record(z.string(), z.number()).optional().describe('Every number in the reward file'),
  exchanges: z.array(httpExchangeSchema).optional().describe('What its scenario sent and got'),
  fix: fixFactsSchema.optional(),
  claims: z.array(triedClaimSchema).optional().describe("What became of each of the reviewer's claims"),
  candidates: z.array(checkedCandidateSchema).optional(),
  proposals: z.array(judgedProposalSchema).optional(),
};
const ofStack = { snapshot: z.string().nullable().describe("Null for the run's last") };
const saved = z.string().optional().describe("A snapshot of a CLI's session files, which it can resume from");
const cutOff = z.number().optional().describe('Spent on a model call that the budget cut off');

/** A run's record is the list of these. Everything else that is known about a run is folded from it. */
export const runEventSchema = z
  .discriminatedUnion('type', [
    event('queued', 'The run waits for a place on a worker', {
      reason: z.string().optional().describe('Where it is more than that the places are taken'),
    }),
    event('admitted', 'The run has a place', { worker: z.string() }),
    event('released', 'The run gave up its place, and keeps its sandbox', {}),
    event('moved', 'Its worker is gone, so the run is to go on from its last snapshot on another', {
      from: z.string(),
    }),
    event('pause_requested', 'The run pauses when the running subtask or wave has ended', {}),
    event('paused', 'Nothing new starts until the run is resumed', {
      reason: z.string().nullable(),
      withExperiment: z.literal(true).optional().describe('It resumes when its experiment does'),
    }),
    event('resumed', 'The pause is over', {}),
    event('intervention', "An operator's message for the agent's next turn", {
      message: z.string(),
      to: z.string().nullable().describe('The one session that is to read it'),
    }),
    event('signal_rejected', 'A signal had no effect', { signal: z.string(), reason: z.string() }),
    event('phase', 'The run entered a phase', { phase: phaseSchema }),
    event('prepared', "The task's images are ready, and its setup has run", {
      image: z.string().nullable(),
      imageId: z.string().nullable().describe('Before the setup'),
      workdir: z.string(),
      setup: z
        .object({
          cached: z.boolean(),
          seconds: z.number(),
          output: z.string(),
          redacted: z.array(z.string()).describe('The files in which it had left a secret'),
        })
        .nullable(),
    }),
    event('restarted', 'A stateful run lost its sandbox, and begins again with its whole budget', {}),
    event('step_failed', "A step's setup.sh or healthcheck failed, so no further step begins", {
      step: z.string(),
      detail: z.string(),
    }),
    event('collected', "The task's artifacts are stored", {
      snapshot: z.string().nullable().describe("Null for the run's last"),
      step: z.string().nullable(),
      artifacts: z.string().describe('A snapshot of them, from the root'),
      problems: z.array(z.string()),
    }),
    event('planned', 'Planning is over', {
      plan: planSchema.nullable().describe('Null for a monolithic run, and when the planner gave no valid plan'),
    }),
    event('sandbox_started', 'A sandbox is ready', ofSandbox),
    event('sandbox_lost', 'A sandbox ended early', {
      ...ofSandbox,
      session: z.string().nullable(),
      step: z.string(),
      byAgent: z.boolean().describe("Whether the agent's own command or code ended it"),
      message: z.string(),
    }),
    event('restored', 'A new sandbox has the last snapshot, without the processes or other files of the lost one', {
      ...ofSandbox,
      snapshot: z.string(),
    }),
    event('session_assigned', 'A session has its work and its budget', {
      session: z.string(),
      ...assignmentSchema.shape,
      from: z.string().nullable().describe("The snapshot that it starts from; null for the task's starting state"),
      instruction: z.string(),
      keptTurns: z.int().optional().describe("How much of the rescued session's history a rescue sees"),
    }),
    event('session_started', 'A session has its sandbox', {
      session: z.string(),
      system: z.string().nullable(),
      snapshot: z.string(),
    }),
    event('reply', "The agent's half of a turn", {
      ...ofTurn,
      runTurn,
      ...replySchema.shape,
      ...meteringSchema.shape,
      interventions: z.array(z.int()).describe('The seq of each intervention that this turn was the first to see'),
      contextTokens: z.int().describe('The size of the request; estimated if usage is null'),
      estimatedTokens: z.int().describe('Its size by the rule of thumb, which later estimates are corrected by'),
      tokensPerSecond: z.number().nullable().describe('Output tokens over the time of the whole call'),
      exchange: exchangeSchema.optional().describe('Only for an external agent'),
    }),
    event('tool_running', 'A call is taking a while', { ...ofTurn, index: z.int() }),
    event('results', "The sandbox's half of a turn", {
      ...ofTurn,
      runTurn,
      results: z.array(toolResultSchema),
      reminder: z.string().optional(),
      snapshot: z.string(),
      saved,
      seconds: z
        .number()
        .optional()
        .describe("An external agent's time between its calls, which its results do not have"),
    }),
    event('launched', "An external agent's process was started, with a new token", {
      session: z.string(),
      from: z
        .enum(['start', 'session', 'snapshot'])
        .describe('With nothing done; resuming its saved session; or anew, on the work so far'),
    }),
    event('refused', "An external agent's call got no reply", {
      session: z.string(),
      by: z.enum(['gateway', 'provider']),
      message: z.string(),
      charged: meteringSchema.shape.charged.optional().describe('An estimate, for a stream that broke off'),
    }),
    event('halted', "An external agent's processes were ended, and it is to be launched again", {
      session: z.string(),
    }),
    event('exited', "An external agent's process has ended", {
      session: z.string(),
      exitCode: z.int().nullable(),
      output: z.string().describe('The end of what it printed'),
      seconds: z.number().describe('Its working time since the last turn'),
      snapshot: z.string(),
      saved,
    }),
    event('checkpoint', "The judge's look at a session, after a turn", {
      ...ofTurn,
      verdict: verdictSchema,
      prompt: z.string(),
      triage: z.boolean().describe('Whether it carries the triage notice'),
      answer: z.string().describe("The judge's words, or why it failed"),
      injected: z.string().nullable().describe('What the agent is told'),
      interval: z.int().describe('The turns until the next checkpoint'),
      call: meteringSchema.nullable(),
      seconds: cutOff,
    }),
    event('lesson', 'An addition to lessons.md', lessonSchema.shape),
    event('compacted', 'The conversation was made shorter, before a turn', {
      ...ofTurn,
      strategies: z.array(z.object({ name: strategySchema, freedTokens: z.int() })),
      tokensBefore: z.int(),
      tokensAfter: z.int(),
      view: viewSchema,
      seconds: z.number().describe('The whole pass, its model call included'),
      call: meteringSchema.nullable(),
    }),
    event('merged', "A wave's work has joined the run's", {
      wave: z.int(),
      snapshot: z.string(),
      conflicts: z.array(conflictSchema),
    }),
    event('smoke', "The task's smoke command ran on merged work", {
      wave: z.int(),
      command: z.string(),
      passed: z.boolean(),
      output: z.string(),
      seconds: z.number(),
    }),
    event('forked', "The events before this one are copies of the parent's", { run: z.string(), turn: z.int() }),
    event('continued', 'The events before this one are copies of those of the attempt that this run retries', {
      run: z.string(),
    }),
    event('regrading', "The run only grades its parent's snapshots", {
      snapshots: z.object({ first: z.string(), last: z.string() }),
      others: z.array(z.string()).describe('Graded as well as the last'),
      planned: z.string().optional().describe("Where the parent's planner left the workspace"),
      before: z.array(checkRecordSchema).describe("The parent's verdicts"),
    }),
    event('following', "The run starts from its parent's work", {
      snapshots: z.object({ first: z.string(), last: z.string() }).describe("The parent's"),
      without: z.array(z.string()).describe("The paths of the parent's `files`, which are not taken over"),
    }),
    event('inherited', "The files that its parent changed were laid over the run's starting state", {
      first: z.string().describe('The starting state'),
      snapshot: z.string(),
      patch: z.string().describe('What that changed, as the agent is shown it after its instruction'),
    }),
    event('recalled', "The records that the agent is given before its instruction, under the spec's `memory`", {
      text: z.string().describe('Exactly as it is delivered; empty if nothing is'),
    }),
    event('changes', 'What the work changed, as a study asked', {
      files: z
        .array(z.object({ path: z.string(), added: z.int(), removed: z.int() }))
        .describe('Lines; a binary file has none'),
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
      seconds: cutOff,
    }),
    event('failed', 'Infrastructure failed for good', { error: runErrorSchema }),
    event('flagged', 'The oracle undid or caught something in the submission', { flags: z.array(flagSchema) }),
    event('stack_starting', "The submission's own Compose stack is to be built and started", ofStack),
    event('stack', 'That stack is up, or has failed', {
      ...ofStack,
      seed: z.string().describe("What the scenarios' inputs are drawn from"),
      ...stackOutcomeSchema.shape,
    }),
    event('check', 'A check has its verdict', ofCheck),
    event('snapshot_check', 'A check has its verdict on an earlier snapshot', { snapshot: z.string(), ...ofCheck }),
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

/** `key` names the step that wrote the event, on the first event of that step. */
export interface StoredEvent {
  key: string | null;
  event: RunEvent;
}
