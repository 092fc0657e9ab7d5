import type { ReactNode } from 'react';
import type { Night } from '../../core/schedules/night.ts';
import { Badge } from '../components/badge.tsx';

const tones = { running: 'accent', passed: 'good', regressed: 'bad', gated: 'bad', failed: 'warn' } as const;

export function NightBadge({ night: { state } }: { night: Night }): ReactNode {
  return (
    <Badge tone={tones[state]} live={state === 'running'}>
      {state}
    </Badge>
  );
}
