import { line, ruleY } from '@observablehq/plot';
import { type ReactNode, useCallback, useMemo } from 'react';
import type { EventOf } from '../../../core/events.ts';
import { whole } from '../../../core/render/figures.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { colourAt, Legend } from '../../components/legend.tsx';
import { Panel } from '../../components/page.tsx';
import { Plot } from '../../components/plot.tsx';
import { frame, turnAxis } from './frame.ts';

type Reply = EventOf<'reply'>;

export function ContextChart({
  replies,
  contextWindow,
}: {
  replies: readonly Reply[];
  contextWindow: number | null;
}): ReactNode {
  const sessions = useMemo(() => [...new Set(replies.map(({ session }) => session))], [replies]);
  const options = useCallback(() => {
    // A window that is far away would flatten the lines.
    const isNear = contextWindow !== null && replies.some(({ contextTokens }) => contextTokens > contextWindow / 2);
    const title = ({ runTurn, session, contextTokens }: Reply): string =>
      `Turn ${runTurn} (${session}): ${whole(contextTokens)} tokens`;
    return {
      ...frame,
      x: turnAxis,
      y: { label: 'Context (tokens)', tickFormat: '~s', grid: true, nice: true, ticks: 5 },
      color: { domain: sessions, range: sessions.map((_, index) => colourAt(index)) },
      marks: [
        ruleY([0]),
        ruleY(isNear ? [contextWindow] : [], { strokeDasharray: '4 3' }),
        line(replies, {
          x: 'runTurn',
          y: 'contextTokens',
          stroke: 'session',
          marker: replies.length < 80 && 'dot',
          title,
          tip: true,
        }),
      ],
    };
  }, [replies, sessions, contextWindow]);
  return (
    <Panel title="Context size by turn" actions={contextWindow && `a window of ${whole(contextWindow)}`}>
      {replies.length > 0 ? (
        <Plot label="The size of each turn's request" options={options} />
      ) : (
        <EmptyState title="No turn">Each request to the model shows here.</EmptyState>
      )}
      {sessions.length > 1 && <Legend entries={sessions.map((name, index) => ({ name, colour: colourAt(index) }))} />}
    </Panel>
  );
}
