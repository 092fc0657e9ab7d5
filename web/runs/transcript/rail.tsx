import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { eventsOfType, type RunEvent } from '../../../core/events.ts';
import { count } from '../../../core/render/figures.ts';
import type { Run } from '../../../core/run.ts';
import { addressOf } from '../../address.ts';
import { Badge } from '../../components/badge.tsx';
import { Panel } from '../../components/page.tsx';
import { BudgetMeters } from '../budget-meters.tsx';
import { PlanGraph } from '../plan/plan-graph.tsx';
import { verdicts } from './verdicts.ts';

/** What stays in sight beside the transcript. */
export function Rail({ run, events }: { run: Run; events: readonly RunEvent[] }): ReactNode {
  const { spec, plan, lessons } = run;
  return (
    <div className="rail stack" tabIndex={0}>
      <Panel title="Budget">
        <div className="stack tight">
          <BudgetMeters budget={spec.budget} spent={run.spent} isUnpriced={run.usage.usd === null} />
        </div>
      </Panel>
      {plan && (
        <Panel title="Plan" flush>
          <PlanGraph run={run} plan={plan} />
        </Panel>
      )}
      {spec.judge && <Checkpoints runId={run.id} events={events} />}
      {spec.lessons && (
        <Panel title="Lessons">
          {lessons.length === 0 && (
            <p className="muted">What the agent or the judge notes for later sessions shows here.</p>
          )}
          {lessons.map(({ text, source, session }, index) => (
            <p key={index}>
              {text} <span className="muted">{`${source}, in ${session}`}</span>
            </p>
          ))}
        </Panel>
      )}
    </div>
  );
}

/** Newest first. A checkpoint counts its session's turns, and the transcript the run's. */
function Checkpoints({ runId, events }: { runId: string; events: readonly RunEvent[] }): ReactNode {
  const rows = useMemo(() => {
    const turns = new Map(
      eventsOfType(events, 'reply').map(({ session, turn, runTurn }) => [`${session} ${turn}`, runTurn]),
    );
    return eventsOfType(events, 'checkpoint')
      .map(({ seq, session, turn: own, verdict }) => {
        const [turn, [words, tone]] = [turns.get(`${session} ${own}`), verdicts[verdict]];
        return (
          <li key={seq}>
            <Link href={addressOf(['runs', runId, 'transcript'], { turn })} replace>
              After turn {turn}
            </Link>
            <span className="muted clipped">{session}</span>
            <Badge tone={tone}>{words}</Badge>
          </li>
        );
      })
      .reverse();
  }, [runId, events]);
  return (
    <Panel title="Judge" actions={rows.length > 0 && count(rows.length, 'checkpoint')} flush>
      {rows.length > 0 ? (
        <ol className="checkpoints">{rows}</ol>
      ) : (
        <p className="panel-body muted">Each of its checkpoints shows here.</p>
      )}
    </Panel>
  );
}
