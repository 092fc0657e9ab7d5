import { toolCallsOf } from '../../conversation.ts';
import { type EventOf, eventsOfType, type StopReason } from '../../events.ts';
import { hashOf } from '../../fingerprint.ts';
import { startVerdicts } from '../../gradings.ts';
import type { RunRecord } from '../../run.ts';
import { score } from '../../score.ts';
import type { Build, Failure } from './shapes.ts';

export interface Grading {
  /** Each is a check's id and a test's. Skipped tests are in neither list. */
  passed: string[];
  failed: string[];
  /** The fraction of the checks' weight, which stands in where no test is reported. */
  score: number;
}

export interface ParityFacts {
  start: Grading | null;
  end: Grading;
  build: Build | null;
  /** Null if it passed. */
  failure: Failure | null;
  files: EventOf<'changes'>['files'];
}

const spentBudgets: (StopReason | undefined)[] = ['turns', 'tokens', 'seconds', 'usd', 'context', 'limit'];
/** An agent is in a loop if its last turns only repeat so few calls. */
const loop = { turns: 6, calls: 2 };

export function observe(run: RunRecord): ParityFacts {
  const start = startVerdicts(run);
  const files = eventsOfType(run.events, 'changes').at(-1)?.files ?? [];
  const build = buildOf(run);
  return {
    start: start.length > 0 ? gradingOf(start) : null,
    end: gradingOf(eventsOfType(run.events, 'check')),
    build,
    failure: run.status.score?.passed ? null : failureOf(run, build, files.length > 0),
    files,
  };
}

function gradingOf(verdicts: readonly Pick<EventOf<'check'>, 'check' | 'cases'>[]): Grading {
  const idsOf = (...outcomes: string[]): string[] =>
    verdicts.flatMap(({ check, cases = [] }) =>
      cases.flatMap(([id, outcome]) => (outcomes.includes(outcome) ? `${check.id}/${id}` : [])),
    );
  const { percent, partialPercent } = score(verdicts.map(({ check }) => check));
  return { passed: idsOf('passed'), failed: idsOf('failed', 'errored'), score: (percent ?? partialPercent ?? 0) / 100 };
}

/** The worst that a compiler's log shows, or that a check of the category `build` does. */
function buildOf({ status: { checks } }: RunRecord): Build | null {
  const found = checks.map(
    ({ build, category, status }) => build ?? (category === 'build' && (status === 'PASS' ? 'ok' : 'error')),
  );
  return (['error', 'warn', 'ok'] as const).find((build) => found.includes(build)) ?? null;
}

/** Why the agent stopped comes first, as it explains the state that the work was left in. */
function failureOf(run: RunRecord, build: Build | null, hasChanges: boolean): Failure {
  const reason = run.status.stop?.reason;
  if (reason !== 'done' && isInLoop(run)) return 'loop';
  if (spentBudgets.includes(reason)) return 'budget';
  if (reason !== 'done' || !hasChanges) return 'gave_up';
  return build === 'error' ? 'build_error' : 'failing_tests';
}

function isInLoop({ events }: RunRecord): boolean {
  const calls = eventsOfType(events, 'reply')
    .map(({ parts }) => toolCallsOf(parts).map(({ name, input }) => [name, input]))
    .filter(({ length }) => length > 0)
    .slice(-loop.turns);
  return calls.length === loop.turns && new Set(calls.map(hashOf)).size <= loop.calls;
}
