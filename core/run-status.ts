import { z } from 'zod';
import { nothingSpent, type Spend } from './budget.ts';
import { chargeFor } from './charge.ts';
import type { CheckRecord, Flag } from './check.ts';
import { charactersPerToken } from './compaction/size.ts';
import type { EventOf, Phase, RunError, RunEvent, StopReason, WaitCause } from './events.ts';
import { assignmentSchema } from './harness/assignment.ts';
import { addLesson, type Lesson } from './harness/lessons.ts';
import type { Plan } from './harness/plan.ts';
import { limits } from './limits.ts';
import { type Score, tidy } from './score.ts';
import { changeSession, isLast, type SessionStatus } from './session-status.ts';
import { clip } from './text.ts';
import { type Metering, noUsage, type Role, type Usage } from './usage.ts';

export const runStateSchema = z.enum(['queued', 'running', 'paused', 'finished', 'cancelled', 'errored']);
export type RunState = z.infer<typeof runStateSchema>;

export const unfinishedStates: readonly RunState[] = ['queued', 'running', 'paused'];

export type Place = 'none' | 'wanted' | 'held';

/** What a run's events add up to. It is stored beside them, so that a list of runs reads no logs. */
export interface RunStatus {
  outcome: EventOf<'ended'>['state'] | null;
  phase: Phase;
  pause: Pick<EventOf<'paused'>, 'reason' | 'withExperiment'> | null;
  pauseAfterTask: boolean;
  place: Place;
  /** The worker that holds the run's sandboxes. It stays set when the place is given up. */
  worker: string | null;
  /** How often the run has moved. Work that began in an earlier epoch can write nothing. */
  epoch: number;
  waiting: { cause: WaitCause; message: string } | null;
  prepared: Pick<EventOf<'prepared'>, 'image' | 'imageId' | 'workdir'> | null;
  restarts: number;
  relaunches: { resumed: number; restarted: number };
  plan: Plan | null;
  sessions: SessionStatus[];
  lessons: Lesson[];
  stop: { reason: StopReason; detail: string } | null;
  error: RunError | null;
  steered: boolean;
  /** The number of the newest turn, over all sessions. */
  turn: number;
  /** What this run paid for, which leaves out what a fork inherits. */
  usage: Usage;
  byRole: Partial<Record<Role, Usage>>;
  /** What the run's budget is held against. */
  spent: Spend;
  /** What its experiment's budget is held against: all that was paid since the events that it copied. */
  charged: Metering['charged'];
  checkpoints: { total: number; offTrack: number };
  compaction: { passes: number; freedTokens: number; seconds: number };
  invalidToolCalls: number;
  servedModel: string | null;
  snapshots: { first: string; last: string } | null;
  flags: Flag[];
  checks: CheckRecord[];
  /** In a regrade. */
  parentChecks: CheckRecord[] | null;
  score: Score | null;
  startedAt: string | null;
  endedAt: string | null;
}

export const initialStatus: RunStatus = {
  outcome: null,
  phase: 'plan',
  pause: null,
  pauseAfterTask: false,
  place: 'none',
  worker: null,
  epoch: 0,
  waiting: null,
  prepared: null,
  restarts: 0,
  relaunches: { resumed: 0, restarted: 0 },
  plan: null,
  sessions: [],
  lessons: [],
  stop: null,
  error: null,
  steered: false,
  turn: 0,
  usage: noUsage,
  byRole: {},
  spent: nothingSpent,
  charged: { tokens: 0, usd: 0 },
  checkpoints: { total: 0, offTrack: 0 },
  compaction: { passes: 0, freedTokens: 0, seconds: 0 },
  invalidToolCalls: 0,
  servedModel: null,
  snapshots: null,
  flags: [],
  checks: [],
  parentChecks: null,
  score: null,
  startedAt: null,
  endedAt: null,
};

export function stateOf({ outcome, pause, place, waiting, startedAt }: RunStatus): RunState {
  if (outcome) return outcome;
  if (pause) return 'paused';
  return !startedAt || (place === 'wanted' && !waiting) ? 'queued' : 'running';
}

export function applyEvent(status: RunStatus, event: RunEvent): RunStatus {
  const charged = { ...status, ...chargeFor(status, event) };
  return { ...charged, ...changesFrom(charged, event) };
}

function changesFrom(status: RunStatus, event: RunEvent): Partial<RunStatus> {
  const { sessions, snapshots, checkpoints, compaction, relaunches } = status;
  switch (event.type) {
    case 'queued':
      return { place: 'wanted' };
    case 'admitted':
      return { place: 'held', worker: event.worker, startedAt: status.startedAt ?? event.at };
    case 'released':
      return { place: 'none' };
    case 'moved':
      return { worker: null, epoch: status.epoch + 1, place: status.pause ? 'none' : 'wanted' };
    case 'pause_requested':
      return { pauseAfterTask: true };
    case 'paused': {
      const { reason, withExperiment } = event;
      return {
        pause: { reason, ...(withExperiment && { withExperiment }) },
        place: status.place === 'held' ? 'held' : 'none',
      };
    }
    case 'resumed':
      if (!status.pause) return { pauseAfterTask: false };
      return { pause: null, pauseAfterTask: false, waiting: null, place: status.place === 'held' ? 'held' : 'wanted' };
    case 'phase':
      return { phase: event.phase };
    case 'waiting':
      return { waiting: { cause: event.cause, message: event.message } };
    case 'prepared':
      return { waiting: null, prepared: { image: event.image, imageId: event.imageId, workdir: event.workdir } };
    case 'restarted': {
      const { pause, pauseAfterTask, place, worker, epoch, prepared, usage, byRole, steered, startedAt } = status;
      const kept = { pause, pauseAfterTask, place, worker, epoch, prepared, usage, byRole, steered, startedAt };
      return { ...initialStatus, ...kept, charged: status.charged, restarts: status.restarts + 1 };
    }
    case 'planned': {
      const { stopReason: reason, stopDetail } = sessions.find(({ kind }) => kind === 'plan') ?? {};
      const stop = !event.plan && reason ? { reason, detail: `there is no valid plan: ${stopDetail}` } : null;
      return { plan: event.plan, stop };
    }
    case 'session_assigned': {
      const unstarted = { spent: nothingSpent, stopReason: null, stopDetail: null, snapshots: null };
      return {
        stop: null,
        sessions: [...sessions, { id: event.session, ...assignmentSchema.parse(event), ...unstarted }],
      };
    }
    case 'session_started': {
      const own = { first: event.snapshot, last: event.snapshot };
      return {
        waiting: null,
        snapshots: snapshots ?? own,
        sessions: changeSession(status.sessions, event.session, () => ({ snapshots: own })),
      };
    }
    case 'reply':
      return {
        waiting: null,
        turn: event.runTurn,
        steered: status.steered || event.interventions.length > 0,
        servedModel: event.servedModel ?? status.servedModel,
      };
    case 'results':
      return changesFromResults(status, event);
    case 'exited':
      return changesFromResults(status, { ...event, results: [] });
    case 'launched': {
      const resumed = relaunches.resumed + Number(event.from === 'session');
      return { relaunches: { resumed, restarted: relaunches.restarted + Number(event.from === 'snapshot') } };
    }
    case 'checkpoint': {
      const offTrack = checkpoints.offTrack + Number(event.verdict === 'off_track');
      return { waiting: null, checkpoints: { total: checkpoints.total + 1, offTrack } };
    }
    case 'lesson':
      return { lessons: addLesson(status.lessons, { session: event.session, source: event.source, text: event.text }) };
    case 'compacted': {
      const freedTokens = compaction.freedTokens + event.tokensBefore - event.tokensAfter;
      const seconds = tidy(compaction.seconds + event.seconds);
      return { waiting: null, compaction: { passes: compaction.passes + 1, freedTokens, seconds } };
    }
    case 'session_ended': {
      const [reason, detail] = [event.stopReason, clip(event.detail, limits.handOverCharacters)];
      return {
        waiting: null,
        sessions: changeSession(status.sessions, event.session, () => ({ stopReason: reason, stopDetail: detail })),
        stop: isLast(sessions, event.session) ? { reason, detail } : null,
      };
    }
    case 'merged':
      return { waiting: null, snapshots: movedTo(snapshots, event.snapshot) };
    case 'forked':
      return { usage: noUsage, byRole: {}, charged: initialStatus.charged, relaunches: initialStatus.relaunches };
    case 'continued':
      return { charged: initialStatus.charged };
    case 'inherited':
      return { snapshots: { first: event.first, last: event.snapshot } };
    case 'regrading':
      return { snapshots: event.snapshots, parentChecks: event.before };
    case 'failed':
      return { waiting: null, error: status.error ?? event.error };
    case 'flagged':
      return { flags: [...status.flags, ...event.flags] };
    case 'check':
      return { waiting: null, checks: [...status.checks, event.check] };
    case 'collected':
    case 'step_failed':
    case 'smoke':
    case 'stack':
    case 'snapshot_check':
      return { waiting: null };
    case 'ended': {
      const { state: outcome, checks, score, at: endedAt } = event;
      return { outcome, checks, score, endedAt, pause: null, pauseAfterTask: false, waiting: null, place: 'none' };
    }
    case 'intervention':
    case 'following':
    case 'recalled':
    case 'changes':
    case 'signal_rejected':
    case 'sandbox_started':
    case 'sandbox_lost':
    case 'restored':
    case 'tool_running':
    case 'refused':
    case 'halted':
    case 'stack_starting':
      return {};
  }
}

function changesFromResults(
  status: RunStatus,
  event: Pick<EventOf<'results'>, 'session' | 'results' | 'snapshot'>,
): Partial<RunStatus> {
  const { results, snapshot } = event;
  const { snapshots, compaction } = status;
  const isBranch = status.sessions.some(({ id, branch }) => id === event.session && branch);
  const cut = results.reduce((sum, { text, original = text }) => sum + Math.max(0, original.length - text.length), 0);
  return {
    waiting: null,
    invalidToolCalls: status.invalidToolCalls + results.filter((result) => result.invalid).length,
    compaction: { ...compaction, freedTokens: compaction.freedTokens + Math.floor(cut / charactersPerToken) },
    snapshots: isBranch ? snapshots : movedTo(snapshots, snapshot),
    sessions: changeSession(status.sessions, event.session, (session) => ({
      snapshots: movedTo(session.snapshots, snapshot),
    })),
  };
}

function movedTo(snapshots: RunStatus['snapshots'], last: string): RunStatus['snapshots'] {
  return { first: snapshots?.first ?? last, last };
}
