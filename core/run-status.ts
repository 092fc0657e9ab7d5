import { z } from 'zod';
import type { CheckRecord } from './check.ts';
import type { EventOf, phaseSchema, RunError, RunEvent, StopReason, WaitCause } from './events.ts';
import { type Score, tidy } from './score.ts';

export const runStateSchema = z.enum(['queued', 'running', 'paused', 'finished', 'cancelled', 'errored']);
export type RunState = z.infer<typeof runStateSchema>;

export const unfinishedStates: readonly RunState[] = ['queued', 'running', 'paused'];

export const usageSchema = z.object({
  turns: z.int(),
  inputTokens: z.int().nullable().describe('Cached tokens included; null if any reply came without usage'),
  cachedTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  usd: z.number().nullable().describe('Null if a price or any usage is unknown'),
  workingSeconds: z.number().describe('Model calls and commands, and no waiting'),
});
export type Usage = z.infer<typeof usageSchema>;

export type Place = 'none' | 'wanted' | 'held';

/** What a run's events add up to. It is stored beside them, so that a list of runs reads no logs. */
export interface RunStatus {
  outcome: EventOf<'ended'>['state'] | null;
  phase: z.infer<typeof phaseSchema>;
  pause: { reason: string | null } | null;
  place: Place;
  /** The worker that holds the run's sandboxes. It stays set when the place is given up. */
  worker: string | null;
  waiting: { cause: WaitCause; message: string } | null;
  stop: { reason: StopReason; detail: string } | null;
  error: RunError | null;
  steered: boolean;
  usage: Usage;
  /** What the budget is held against: usage, with an estimate for each reply that came without any. */
  charged: { tokens: number; usd: number };
  invalidToolCalls: number;
  servedModel: string | null;
  snapshots: { first: string; last: string } | null;
  checks: CheckRecord[];
  score: Score | null;
  startedAt: string | null;
  endedAt: string | null;
}

export const initialStatus: RunStatus = {
  outcome: null,
  phase: 'plan',
  pause: null,
  place: 'none',
  worker: null,
  waiting: null,
  stop: null,
  error: null,
  steered: false,
  usage: { turns: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, usd: 0, workingSeconds: 0 },
  charged: { tokens: 0, usd: 0 },
  invalidToolCalls: 0,
  servedModel: null,
  snapshots: null,
  checks: [],
  score: null,
  startedAt: null,
  endedAt: null,
};

export function stateOf(status: RunStatus): RunState {
  if (status.outcome) return status.outcome;
  if (status.pause) return 'paused';
  return status.place === 'held' || status.waiting ? 'running' : 'queued';
}

export function applyEvent(status: RunStatus, event: RunEvent): RunStatus {
  return { ...status, ...changesFrom(status, event) };
}

function changesFrom(status: RunStatus, event: RunEvent): Partial<RunStatus> {
  switch (event.type) {
    case 'queued':
      return { place: 'wanted' };
    case 'admitted':
      return { place: 'held', worker: event.worker, startedAt: status.startedAt ?? event.at };
    case 'released':
      return { place: 'none' };
    case 'paused':
      return { pause: { reason: event.reason }, place: status.place === 'held' ? 'held' : 'none' };
    case 'resumed':
      if (!status.pause) return {};
      return { pause: null, waiting: null, place: status.place === 'held' ? 'held' : 'wanted' };
    case 'phase':
      return { phase: event.phase };
    case 'waiting':
      return { waiting: { cause: event.cause, message: event.message } };
    case 'session_started':
      return { waiting: null, snapshots: { first: status.snapshots?.first ?? event.snapshot, last: event.snapshot } };
    case 'reply':
      return changesFromReply(status, event);
    case 'results':
      return {
        waiting: null,
        usage: event.results.reduce((usage, result) => worked(usage, result.seconds), status.usage),
        invalidToolCalls: status.invalidToolCalls + event.results.filter((result) => result.invalid).length,
        snapshots: { first: status.snapshots?.first ?? event.snapshot, last: event.snapshot },
      };
    case 'session_ended':
      return {
        waiting: null,
        stop: { reason: event.stopReason, detail: event.detail },
        usage: worked(status.usage, event.seconds ?? 0),
      };
    case 'failed':
      return { waiting: null, error: status.error ?? event.error };
    case 'check':
      return { waiting: null, checks: [...status.checks, event.check] };
    case 'ended': {
      const { state: outcome, checks, score, at: endedAt } = event;
      return { outcome, checks, score, endedAt, pause: null, waiting: null, place: 'none' };
    }
    case 'planned':
    case 'intervention':
    case 'signal_rejected':
    case 'sandbox_started':
    case 'sandbox_lost':
    case 'restored':
    case 'tool_running':
      return {};
  }
}

function changesFromReply(
  { usage, charged, steered, servedModel }: RunStatus,
  reply: EventOf<'reply'>,
): Partial<RunStatus> {
  return {
    waiting: null,
    steered: steered || reply.interventions.length > 0,
    servedModel: reply.servedModel ?? servedModel,
    charged: { tokens: charged.tokens + reply.charged.tokens, usd: tidy(charged.usd + reply.charged.usd) },
    usage: {
      ...worked(usage, reply.seconds),
      turns: usage.turns + 1,
      inputTokens: addKnown(usage.inputTokens, reply.usage?.inputTokens),
      cachedTokens: addKnown(usage.cachedTokens, reply.usage?.cachedTokens),
      outputTokens: addKnown(usage.outputTokens, reply.usage?.outputTokens),
      usd: addKnown(usage.usd, reply.usd),
    },
  };
}

function worked(usage: Usage, seconds: number): Usage {
  return { ...usage, workingSeconds: tidy(usage.workingSeconds + seconds) };
}

/** A total with one unknown part is unknown. */
function addKnown(total: number | null, part: number | null | undefined): number | null {
  return total === null || part === null || part === undefined ? null : tidy(total + part);
}
