import type { ReactNode } from 'react';
import type { CheckStatus } from '../../core/check.ts';
import { formatPercent, formatScore } from '../../core/render/run-figures.ts';
import type { RunState } from '../../core/run-status.ts';
import type { Score } from '../../core/score.ts';
import { Badge, type Tone } from '../components/badge.tsx';
import { Bar } from '../components/meter.tsx';

export const stateTones: Record<RunState, Tone> = {
  queued: 'neutral',
  running: 'accent',
  paused: 'warn',
  finished: 'neutral',
  cancelled: 'neutral',
  errored: 'bad',
};

/** Of a run, or of an experiment. */
export function StateBadge({ state, title }: { state: RunState; title?: string }): ReactNode {
  return (
    <Badge tone={stateTones[state]} live={state === 'running'} title={title}>
      {state}
    </Badge>
  );
}

const statusTones: Record<CheckStatus, Tone> = {
  PASS: 'good',
  FAIL: 'bad',
  NOT_ATTEMPTED: 'warn',
  SKIPPED: 'neutral',
  INFRA: 'warn',
};

export function CheckBadge({ status }: { status: CheckStatus }): ReactNode {
  return <Badge tone={statusTones[status]}>{status}</Badge>;
}

/** A partial score says so, and is never green. */
export function ScoreBar({ score }: { score: Score | null }): ReactNode {
  const percent = score?.percent ?? score?.partialPercent ?? null;
  if (!score || percent === null) return <span className="muted">–</span>;
  return (
    <span className="score-bar" title={formatScore(score)}>
      {score.percent === null && <span className="muted">partial </span>}
      {formatPercent(percent)}
      <Bar share={percent / 100} tone={score.passed ? 'good' : score.percent === null ? 'neutral' : 'warn'} />
    </span>
  );
}
