import { dot, linearRegressionY, ruleY } from '@observablehq/plot';
import { type ReactNode, useCallback } from 'react';
import type { EventOf } from '../../../core/events.ts';
import { whole } from '../../../core/render/figures.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { Panel } from '../../components/page.tsx';
import { Plot } from '../../components/plot.tsx';
import { frame } from './frame.ts';

type Reply = EventOf<'reply'>;

/** With fewer, a trend line would say more than is known. */
const leastForTrend = 10;

export function SpeedChart({ replies }: { replies: readonly Reply[] }): ReactNode {
  const options = useCallback(() => {
    const timed = replies.filter(({ tokensPerSecond }) => tokensPerSecond !== null);
    const at = { x: 'contextTokens', y: 'tokensPerSecond' };
    const title = ({ runTurn, contextTokens, tokensPerSecond }: Reply): string =>
      `Turn ${runTurn}: ${whole(tokensPerSecond)} tokens a second\nwith ${whole(contextTokens)} in context`;
    return {
      ...frame,
      x: { label: 'Context (tokens)', tickFormat: '~s', nice: true },
      y: { label: 'Output (tokens a second)', tickFormat: '~s', grid: true, nice: true, ticks: 5 },
      marks: [
        ruleY([0]),
        timed.length >= leastForTrend
          ? linearRegressionY(timed, { ...at, stroke: 'var(--series-6)', ci: 0, clip: true })
          : null,
        dot(timed, { ...at, fill: 'var(--series-1)', fillOpacity: 0.7, title, tip: true }),
      ],
    };
  }, [replies]);
  return (
    <Panel title="Speed against context size">
      {replies.some(({ tokensPerSecond }) => tokensPerSecond !== null) ? (
        <Plot label="Output tokens a second against the size of each request" options={options} />
      ) : (
        <EmptyState title="No timed reply">It needs a model whose provider reports usage.</EmptyState>
      )}
    </Panel>
  );
}
