import type { Run } from '../../../core/run.ts';
import type { SessionStatus } from '../../../core/session-status.ts';
import type { Tone } from '../../components/badge.tsx';

/** How far a session is, in a word. */
export function standingOf(session: SessionStatus | undefined, { state, endedAt }: Run): [words: string, tone: Tone] {
  if (!session) return [endedAt ? 'not run' : 'to come', 'neutral'];
  const { stopReason } = session;
  if (stopReason === null) return endedAt ? ['cut short', 'neutral'] : [state, state === 'running' ? 'accent' : 'warn'];
  if (stopReason === 'done') return ['done', 'good'];
  return [
    ['turns', 'tokens', 'seconds', 'usd', 'context'].includes(stopReason) ? `out of ${stopReason}` : stopReason,
    'warn',
  ];
}
