import { type ReactNode, useMemo } from 'react';
import { eventsOfType } from '../../../core/events.ts';
import type { RunViewProps } from '../run-page.tsx';
import { CompactionChart } from './compaction-chart.tsx';
import { ContextChart } from './context-chart.tsx';
import { ScoreChart } from './score-chart.tsx';
import { SpeedChart } from './speed-chart.tsx';

export function ChartsView({ run, events }: RunViewProps): ReactNode {
  const replies = useMemo(() => eventsOfType(events, 'reply'), [events]);
  return (
    <div className="columns">
      <div className="stack">
        <ScoreChart run={run} lastTurn={replies.at(-1)?.runTurn ?? 0} />
        <SpeedChart replies={replies} />
      </div>
      <div className="stack">
        <ContextChart replies={replies} contextWindow={run.provenance.contextWindow} />
        <CompactionChart run={run} events={events} />
      </div>
    </div>
  );
}
