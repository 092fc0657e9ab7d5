import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { eventsOfType, type RunEvent } from '../../../core/events.ts';
import { sessionIds } from '../../../core/harness/assignment.ts';
import { dollars, seconds, whole } from '../../../core/render/figures.ts';
import type { Run } from '../../../core/run.ts';
import type { SessionStatus } from '../../../core/session-status.ts';
import { addressOf } from '../../address.ts';
import { Badge } from '../../components/badge.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Facts } from '../../components/facts.tsx';
import { Output } from '../../components/output.tsx';
import { Panel } from '../../components/page.tsx';
import { type Column, Table } from '../../components/table.tsx';
import type { RunViewProps } from '../run-page.tsx';
import { PlanGraph } from './plan-graph.tsx';
import { standingOf } from './standing.ts';

export function PlanView({ run, events }: RunViewProps): ReactNode {
  const { plan, sessions } = run;
  if (sessions.length === 0)
    return (
      <EmptyState title="No session has started">
        Each session of an agent shows here, with how it stopped and what it spent.
      </EmptyState>
    );
  return (
    <>
      <Panel title="Results by session" flush>
        <Table label="Sessions" columns={columnsFor(run)} rows={sessions} keyOf={({ id }) => id} />
      </Panel>
      {plan && (
        <div className="columns">
          <div className="stack">
            <Panel title="Waves" actions={plan.source === 'agent' ? "the planner's" : "the task's own"} flush>
              <PlanGraph run={run} plan={plan} />
            </Panel>
            <Merges events={events} />
          </div>
          <Panel title="Subtasks">
            {plan.subtasks.map(({ id, goal, criterion, deps }) => (
              <div key={id} className="stack tight">
                <h3 className="row">
                  {id}
                  {sessions.some((session) => session.id === sessionIds.subtask(id)) && (
                    <Link
                      href={addressOf(['runs', run.id, 'changes'], { subtask: id })}
                      className="pushed"
                      aria-label={`Diff of subtask ${id}`}
                    >
                      Diff
                    </Link>
                  )}
                </h3>
                <Facts facts={Object.entries({ Goal: goal, 'Done when': criterion, Needs: deps.join(', ') })} />
              </div>
            ))}
          </Panel>
        </div>
      )}
    </>
  );
}

function columnsFor(run: Run): Column<SessionStatus>[] {
  return [
    {
      title: 'Session',
      cell: ({ id }) => <Link href={addressOf(['runs', run.id, 'transcript'], { session: id })}>{id}</Link>,
    },
    { title: 'Wave', kind: 'number', minor: true, cell: ({ wave }) => wave || '' },
    {
      title: 'Result',
      cell(session) {
        const [words, tone] = standingOf(session, run);
        return <Badge tone={tone}>{words}</Badge>;
      },
    },
    { title: 'Hand-over', kind: 'text', cell: ({ stopDetail }) => stopDetail },
    { title: 'Turns', kind: 'number', cell: ({ spent, budget }) => `${whole(spent.turns)} of ${whole(budget.turns)}` },
    { title: 'Tokens', kind: 'number', minor: true, cell: ({ spent }) => whole(spent.tokens) },
    { title: 'Time', kind: 'number', minor: true, cell: ({ spent }) => seconds(spent.seconds) },
    {
      title: 'Cost',
      kind: 'number',
      minor: true,
      cell: ({ spent }) => (run.usage.usd === null ? 'unknown' : dollars(spent.usd)),
    },
    {
      title: 'Files',
      cell: ({ id, snapshots }) =>
        snapshots && snapshots.first !== snapshots.last ? (
          <Link href={addressOf(['runs', run.id, 'changes'], { session: id })}>changed</Link>
        ) : (
          <span className="muted">unchanged</span>
        ),
    },
  ];
}

function Merges({ events }: { events: readonly RunEvent[] }): ReactNode {
  const merges = eventsOfType(events, 'merged');
  if (merges.length === 0) return null;
  return (
    <Panel title="Merges">
      {merges.map(({ wave, conflicts }) => {
        const smoke = eventsOfType(events, 'smoke').find((each) => each.wave === wave);
        return (
          <div key={wave} className="stack tight">
            <h3 className="row">
              Wave {wave}
              <Badge tone={conflicts.length > 0 ? 'warn' : 'good'}>
                {conflicts.length > 0 ? 'conflicts' : 'merged cleanly'}
              </Badge>
              {smoke && (
                <Badge tone={smoke.passed ? 'good' : 'bad'}>smoke command {smoke.passed ? 'passed' : 'failed'}</Badge>
              )}
            </h3>
            {conflicts.length > 0 && (
              <Facts
                facts={conflicts.map(({ path, subtasks, detail }) => [path, `${subtasks.join(' and ')}: ${detail}`])}
              />
            )}
            {smoke && !smoke.passed && <Output text={`$ ${smoke.command}\n${smoke.output}`} lines={8} fromEnd />}
          </div>
        );
      })}
    </Panel>
  );
}
