import { type Commitment, capInTheWay, reachedCap } from './caps.ts';
import type { Cell } from './cell.ts';
import { changeStatus, type ExperimentRecord, type ExperimentStatus } from './status.ts';
import type { Spent, Tally } from './tally.ts';

export interface Position extends Pick<ExperimentRecord, 'design' | 'status'> {
  tallies: readonly Tally[];
  spent: Spent;
  /** The runs under way. */
  open: readonly Commitment[];
  /** The first cells that wait to start: as many as `lookAhead` says. */
  waiting: readonly Cell[];
  /** Those of them that must wait for a checkpoint, or for another that is under way or comes before them. */
  blocked?: readonly Cell[];
}

export interface Moves {
  status: ExperimentStatus;
  start: Cell[];
  /** Whether the runs under way must not spend any more. */
  stopsRuns: boolean;
}

/** Enough to fill the window, and to see the whole of the last group in it. */
export function lookAhead({ concurrency, arms }: Position['design']): number {
  return concurrency + arms.length;
}

/** Early stopping looks once for each task that is whole, and again before it ends, as a retry may undo its answer. */
export function isTimeToLook({ halt, admitted, lookedAt }: ExperimentStatus, firstPending: Cell): boolean {
  return halt ? halt === 'answer' && firstPending.group >= admitted : firstPending.task !== lookedAt;
}

/** What an experiment does next. */
export function nextMoves(position: Position, now: Date): Moves {
  const { design, spent, open, waiting, blocked = [] } = position;
  const change = (changes: Partial<ExperimentStatus>): ExperimentStatus => changeStatus(position.status, changes, now);
  const end = (halt: ExperimentStatus['halt']): Moves => {
    // Having nothing left to run is no halt, however much was spent.
    const reason = waiting.length > 0 || halt === 'cancelled' ? halt : null;
    // A pilot that took in every run must not pause those that are added later.
    const pilot = waiting.length > 0 ? position.status.pilot : null;
    const status = change({ halt: reason, pause: null, pilot, endedAt: now.toISOString() });
    return { status, start: [], stopsRuns: false };
  };

  const { halt, pause, pilot } = position.status;
  const stop = halt === 'cancelled' ? halt : reachedCap(design.budget, spent);
  if (stop) {
    const reason = halt === 'answer' ? halt : stop;
    return open.length === 0
      ? end(reason)
      : { status: change({ halt: reason, pause: null }), start: [], stopsRuns: true };
  }
  if (open.length === 0 && waiting.length === 0) return end(null);
  if (pause) return { status: position.status, start: [], stopsRuns: false };

  const { admitted, obstacle } = admit(position);
  const start = waiting
    .filter((cell) => cell.group < admitted && !blocked.includes(cell))
    .slice(0, design.concurrency - open.length);
  const isAwaiting = blocked.some(({ group }) => group < admitted);
  if (open.length + start.length > 0 || isAwaiting) return { status: change({ admitted }), start, stopsRuns: false };
  if (halt || admitted !== pilot) return end(halt ?? obstacle);
  return { status: change({ pilot: null, pause: { by: 'pilot', reason: null } }), start, stopsRuns: false };
}

/** Takes up groups while the window has room and the caps allow. */
function admit({ design, status, tallies, spent, open, waiting }: Position): {
  admitted: number;
  obstacle: ExperimentStatus['halt'];
} {
  for (let { admitted } = status; ; admitted += 1) {
    const owed = waiting.filter(({ group }) => group < admitted).map(({ arm }) => ({ arm, usd: 0, tokens: 0 }));
    const isWanted = owed.length < waiting.length && open.length + owed.length < design.concurrency;
    if (!isWanted || status.halt || admitted === status.pilot) return { admitted, obstacle: null };
    const obstacle = capInTheWay(design, tallies, spent, [...open, ...owed]);
    if (obstacle) return { admitted, obstacle };
  }
}
