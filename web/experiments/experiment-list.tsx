import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { experimentStateSchema } from '../../core/experiments/status.ts';
import { formatGrid, formatLedger, formatState } from '../../core/render/experiment-words.ts';
import { dollars, whole } from '../../core/render/figures.ts';
import { addressOf, useAddress } from '../address.ts';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ListFilters } from '../components/list-filters.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Bar } from '../components/meter.tsx';
import { Page } from '../components/page.tsx';
import { Pager } from '../components/pager.tsx';
import { type Column, Table } from '../components/table.tsx';
import { Time } from '../components/time.tsx';
import { StateBadge } from '../runs/badges.tsx';
import { useSchedules } from '../schedules/queries.ts';
import { api } from '../service/session.ts';
import { liveMs } from './queries.ts';

const pageSize = 25;

const columns: Column<Experiment>[] = [
  {
    title: 'Name',
    kind: 'clip',
    cell: ({ id, name, schedule, design }) => (
      <>
        <Link href={addressOf(['experiments', id])} className="row-link">
          {name}
        </Link>{' '}
        <span className="muted">{schedule ? `by ${schedule}` : design.study && `${design.study.kind} study`}</span>
      </>
    ),
  },
  { title: 'Arms', kind: 'clip', minor: true, cell: ({ design }) => design.arms.map(({ name }) => name).join(', ') },
  { title: 'State', cell: (experiment) => <StateBadge state={experiment.state} title={formatState(experiment)} /> },
  {
    title: 'Scored',
    kind: 'number',
    cell: (experiment) => {
      const { scored, planned } = experiment.ledger;
      return (
        <span className="score-bar" title={`${formatGrid(experiment.design)}: ${formatLedger(experiment)}`}>
          {whole(scored)}/{whole(planned)}
          <Bar share={scored / planned} tone={experiment.endedAt ? 'neutral' : 'accent'} />
        </span>
      );
    },
  },
  { title: 'Cost', kind: 'number', minor: true, cell: ({ spent }) => dollars(spent.usd) ?? 'unknown' },
  { title: 'Created', kind: 'number', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function ExperimentList(): ReactNode {
  const { state, schedule, after } = useAddress().params;
  const experiments = useQuery({
    queryKey: ['experiments', { state, schedule, after }],
    queryFn: () => api().experiments.list({ state, schedule, after, limit: pageSize }),
    refetchInterval: liveMs,
    placeholderData: keepPreviousData,
  });
  const schedules = useSchedules().data?.map(({ name }) => name) ?? [];
  const create = (
    <LinkButton kind="primary" icon={Plus} href="/experiments/new">
      New experiment
    </LinkButton>
  );
  return (
    <Page title="Experiments" actions={create}>
      <ListFilters
        isFiltered={Boolean(state || schedule)}
        choices={{ state: ['State', experimentStateSchema.options], schedule: ['Schedule', schedules] }}
      />
      <Loaded query={experiments}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <Table label="Experiments" columns={columns} rows={items} keyOf={({ id }) => id} />
            ) : state || schedule || after ? (
              <EmptyState
                title="No experiment matches"
                action={<LinkButton href="/experiments">Show all experiments</LinkButton>}
              />
            ) : (
              <EmptyState title="No experiments yet" command="proctor demo">
                An experiment runs several set-ups on the same tasks, and says which is better. Start one with New
                experiment, or see one that needs no key:
              </EmptyState>
            )}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
