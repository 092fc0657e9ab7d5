import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { agentTitle } from '../../core/agents/describe.ts';
import { dollars, whole } from '../../core/render/figures.ts';
import type { Run } from '../../core/run.ts';
import { addressOf, useAddress } from '../address.ts';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ListFilters } from '../components/list-filters.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page } from '../components/page.tsx';
import { Pager } from '../components/pager.tsx';
import { type Column, Table } from '../components/table.tsx';
import { Time } from '../components/time.tsx';
import { experimentOption, useNewestExperiments, useProviders, useTaskNames } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { ScoreBar, StateBadge, stateTones } from './badges.tsx';

const pageSize = 50;

const columns: Column<Run>[] = [
  {
    title: 'Task',
    kind: 'clip',
    cell: ({ id, task, experiment, parent }) => (
      <>
        <Link href={addressOf(['runs', id])} className="row-link">
          {task.name}
        </Link>{' '}
        <span className="muted">{experiment ? `${experiment.arm} #${experiment.repeat}` : parent?.kind}</span>
      </>
    ),
  },
  { title: 'Run', minor: true, cell: ({ id }) => <code className="muted">{id}</code> },
  {
    title: 'Set-up',
    kind: 'clip',
    minor: true,
    cell: ({ spec: { model, agent, harness }, provenance }) => (
      <>
        {model ?? agentTitle(agent)}{' '}
        <span className="muted">
          {[
            model && agent !== 'reference' && agentTitle(agent),
            harness !== 'monolithic' && harness,
            provenance.scripted && 'scripted',
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </>
    ),
  },
  {
    title: 'State',
    cell: ({ state, phase, waiting }) => (
      <>
        <StateBadge state={state} />{' '}
        {state === 'running' && <span className="muted minor">{waiting ? 'waiting' : phase}</span>}
      </>
    ),
  },
  { title: 'Score', kind: 'number', cell: ({ score }) => <ScoreBar score={score} /> },
  { title: 'Turns', kind: 'number', minor: true, cell: ({ usage }) => whole(usage.turns) },
  { title: 'Cost', kind: 'number', minor: true, cell: ({ usage }) => dollars(usage.usd) ?? 'unknown' },
  { title: 'Created', kind: 'number', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function RunList(): ReactNode {
  const { state, task, provider, experiment, after, limit = pageSize } = useAddress().params;
  const filters = { state, task, provider, experiment };
  const isFiltered = Object.values(filters).some(Boolean);
  const runs = useQuery({
    queryKey: ['runs', { ...filters, after, limit }],
    queryFn: () => api().runs({ ...filters, after, limit }),
    refetchInterval: 2000,
    placeholderData: keepPreviousData,
  });
  const newRun = (
    <LinkButton kind="primary" icon={Plus} href={addressOf(['runs', 'new'], { task })}>
      New run
    </LinkButton>
  );
  return (
    <Page title="Runs" actions={newRun}>
      <ListFilters
        isFiltered={isFiltered}
        choices={{
          state: ['State', Object.keys(stateTones)],
          task: ['Task', useTaskNames()],
          provider: ['Provider', useProviders().data?.map(({ key }) => key) ?? []],
          experiment: ['Experiment', useNewestExperiments().map(experimentOption)],
        }}
      />
      <Loaded query={runs}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Table label="Runs" columns={columns} rows={items} keyOf={({ id }) => id} />
            ) : isFiltered || after ? (
              <EmptyState title="No run matches" action={<LinkButton href="/runs">Show all runs</LinkButton>} />
            ) : (
              <EmptyState title="No runs yet" command="proctor run fixtures/tasks/ledger --agent solution">
                A run is one agent's attempt at one task. Start one with New run, or from a terminal. This one needs no
                model:
              </EmptyState>
            )}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
