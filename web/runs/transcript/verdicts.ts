import type { Verdict } from '../../../core/judge/verdict.ts';
import type { Tone } from '../../components/badge.tsx';

export const verdicts: Record<Verdict, [words: string, tone: Tone]> = {
  on_track: ['on track', 'good'],
  off_track: ['off track', 'warn'],
  unreadable: ['unreadable', 'neutral'],
  failed: ['failed', 'bad'],
};
