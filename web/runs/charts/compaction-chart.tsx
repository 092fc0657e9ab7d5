import { areaY, dot, line, ruleY } from '@observablehq/plot';
import { type ReactNode, useCallback } from 'react';
import { eventsOfType, type RunEvent } from '../../../core/events.ts';
import { percent, seconds, whole } from '../../../core/render/figures.ts';
import type { Run } from '../../../core/run.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { Facts } from '../../components/facts.tsx';
import { Panel } from '../../components/page.tsx';
import { Plot } from '../../components/plot.tsx';
import { frame } from './frame.ts';

export function CompactionChart({
  run: { compaction, spent, spec },
  events,
}: {
  run: Run;
  events: readonly RunEvent[];
}): ReactNode {
  const options = useCallback(() => {
    const [start = 0, end = 0] = [events[0], events.at(-1)].map((event) => event && Date.parse(event.at));
    const [unit, unitMs] = end - start > 600_000 ? ['minutes', 60_000] : ['seconds', 1000];
    const elapsed = (time: number): number => (time - start) / unitMs;
    let total = 0;
    const passes = eventsOfType(events, 'compacted').map(
      ({ at, tokensBefore, tokensAfter, strategies, seconds: own }) => {
        total += own;
        const names = strategies.map(({ name }) => name).join(', ');
        return {
          at: elapsed(Date.parse(at)),
          total,
          title: `${whole(tokensBefore)} to ${whole(tokensAfter)} tokens in ${seconds(own)}\n${names}`,
        };
      },
    );
    const steps = [{ at: 0, total: 0 }, ...passes, { at: elapsed(end), total }];
    const along = { x: 'at', y: 'total', curve: 'step-after' } as const;
    return {
      ...frame,
      x: { label: `Since the run was submitted (${unit})` },
      y: { label: 'Spent compacting so far (s)', grid: true, nice: true, ticks: 5 },
      marks: [
        ruleY([0]),
        areaY(steps, { ...along, fill: 'var(--series-2)', fillOpacity: 0.1 }),
        line(steps, { ...along, stroke: 'var(--series-2)' }),
        dot(passes, { x: 'at', y: 'total', fill: 'var(--series-2)', title: 'title', tip: true }),
      ],
    };
  }, [events]);
  return (
    <Panel title="Compaction overhead over time">
      {compaction.passes > 0 ? (
        <>
          <Plot label="The time that compaction has taken, pass by pass" options={options} />
          <Facts
            across
            facts={[
              ['Passes', compaction.passes],
              ['Tokens freed', whole(compaction.freedTokens)],
              ['Time', seconds(compaction.seconds)],
              ['Of the working time', spent.seconds > 0 && percent(compaction.seconds / spent.seconds)],
            ]}
          />
        </>
      ) : (
        <EmptyState title="No compaction">
          {spec.compaction?.length ? "No conversation has come near the model's window." : 'It is off for this run.'}
        </EmptyState>
      )}
    </Panel>
  );
}
