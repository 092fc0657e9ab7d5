import './checks.css';
import type { ReactNode } from 'react';
import type { CheckRecord, Flag } from '../../../core/check.ts';
import { eventsOfType } from '../../../core/events.ts';
import type { CheckChange } from '../../../core/regrade.ts';
import { dollars, seconds, whole } from '../../../core/render/figures.ts';
import { formatPercent, round } from '../../../core/render/run-figures.ts';
import type { Run } from '../../../core/run.ts';
import { useAddress } from '../../address.ts';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Facts } from '../../components/facts.tsx';
import { Panel } from '../../components/page.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { CheckBadge } from '../badges.tsx';
import { useTaskOf } from '../requests.ts';
import type { RunViewProps } from '../run-page.tsx';
import { DeclaredChecks } from './declared-checks.tsx';
import { Evidence } from './evidence.tsx';
import { StackPanel } from './stack-panel.tsx';

const flagColumns: Column<Flag>[] = [
  { title: 'Kind', cell: ({ kind }) => kind },
  { title: 'Path', kind: 'text', cell: ({ path }) => <code>{path}</code> },
  { title: 'What was done', kind: 'text', cell: ({ detail }) => detail },
];

const standing = (check: CheckChange['after']): ReactNode =>
  check ? (
    <>
      <CheckBadge status={check.status} /> {round(check.earned, 4)}/{check.weight}
    </>
  ) : (
    'not in the task'
  );

const changeColumns: Column<CheckChange>[] = [
  { title: 'Check', cell: ({ id }) => id },
  { title: 'Before', cell: ({ before }) => standing(before) },
  { title: 'Now', cell: ({ after }) => standing(after) },
];

export function ChecksView({ run, events }: RunViewProps): ReactNode {
  const address = useAddress();
  const task = useTaskOf(run);
  const { checks, flags, changedChecks } = run;
  const graded = eventsOfType(events, 'check');
  const stack = eventsOfType(events, 'stack').findLast(({ snapshot }) => snapshot === null);
  const pending = task?.checks.filter(({ id }) => !checks.some((check) => check.id === id)) ?? [];
  const opened = address.params.check ?? checks.find(({ status }) => status === 'FAIL')?.id;
  return (
    <>
      {run.score && <Outcome run={run} />}
      {checks.length === 0 && (
        <EmptyState title={run.endedAt ? 'This run was not graded' : 'Not graded yet'}>
          {run.endedAt
            ? 'Regrade has the oracle grade its work as it stands.'
            : 'Checks run when the agent has stopped.'}
        </EmptyState>
      )}
      {checks.length > 0 && (
        <Panel title="Checks" flush>
          {checks.map((check) => (
            <Disclosure
              key={check.id}
              asRow
              summary={<CheckLine check={check} />}
              startsOpen={check.id === opened}
              onToggle={(isOpen) => address.set({ check: isOpen ? check.id : null })}
            >
              <Evidence
                check={check}
                definition={task?.checks.find(({ id }) => id === check.id)}
                event={graded.find((event) => event.check.id === check.id)}
              />
            </Disclosure>
          ))}
        </Panel>
      )}
      {pending.length > 0 && <DeclaredChecks title="Checks with no verdict" checks={pending} />}
      {changedChecks && (
        <Panel title="Changed since the first grading" flush>
          {changedChecks.length > 0 ? (
            <Table label="Changed checks" columns={changeColumns} rows={changedChecks} />
          ) : (
            <p className="panel-body muted">No check changed.</p>
          )}
        </Panel>
      )}
      {flags.length > 0 && (
        <Panel title="What the oracle undid or caught" flush>
          <Table label="Flags" columns={flagColumns} rows={flags} />
        </Panel>
      )}
      {stack && <StackPanel stack={stack} />}
    </>
  );
}

function Outcome({ run: { score, usage, spent, stopReason, stopDetail, assisted } }: { run: Run }): ReactNode {
  const percent = (value: number | null | undefined): ReactNode => typeof value === 'number' && formatPercent(value);
  const { inputTokens, outputTokens } = usage;
  return (
    <Panel title="Result" actions={assisted.length > 0 && `assisted by ${assisted.join(', ')}`}>
      <Facts
        across
        facts={[
          ['Score', percent(score?.percent)],
          ['Partial score', percent(score?.partialPercent)],
          ['Before the rescue', percent(score?.unassisted)],
          ['Earned', score && `${round(score.earned, 4)} of ${round(score.possible, 4)}`],
          ['Turns', whole(usage.turns)],
          [
            'Tokens',
            inputTokens === null || outputTokens === null
              ? `about ${whole(spent.tokens)}`
              : whole(inputTokens + outputTokens),
          ],
          ['Working time', seconds(usage.workingSeconds)],
          ['Cost', dollars(usage.usd) ?? 'unknown'],
        ]}
      />
      {stopReason && <Facts facts={[[`Stopped: ${stopReason}`, stopDetail || '–']]} />}
    </Panel>
  );
}

function CheckLine({ check: { id, status, detail, earned, weight } }: { check: CheckRecord }): ReactNode {
  return (
    <span className="check-line">
      <strong className="clipped">{id}</strong>
      <span>
        <CheckBadge status={status} />
      </span>
      <span className="muted clipped">{detail}</span>
      <span>{`${round(earned, 4)}/${weight}`}</span>
    </span>
  );
}
