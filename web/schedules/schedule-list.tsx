import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../core/render/figures.ts';
import type { Schedule } from '../../core/schedules/schedule.ts';
import { addressOf } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { Time } from '../components/time.tsx';
import { NightBadge } from './night-badge.tsx';
import { useSchedules } from './queries.ts';

const columns: Column<Schedule>[] = [
  {
    title: 'Schedule',
    kind: 'clip',
    cell: ({ name, warnings }) => (
      <>
        <Link href={addressOf(['schedules', name])} className="row-link">
          {name}
        </Link>{' '}
        {warnings.length > 0 && (
          <Badge tone="warn" title={warnings.join('\n')}>
            {count(warnings.length, 'warning')}
          </Badge>
        )}
      </>
    ),
  },
  { title: 'Experiment', kind: 'clip', minor: true, cell: ({ experiment }) => experiment.name },
  {
    title: 'Fires',
    minor: true,
    cell: ({ cron, timeZone }) => (
      <>
        <code>{cron}</code> <span className="muted">{timeZone}</span>
      </>
    ),
  },
  {
    title: 'Next',
    cell: ({ paused, nextFirings: [next] }) =>
      paused ? <Badge tone="warn">paused</Badge> : next ? <Time at={next} /> : 'never',
  },
  {
    title: 'Last night',
    cell: ({ lastNight }) =>
      lastNight ? (
        <>
          <NightBadge night={lastNight} />{' '}
          <span className="muted minor">
            <Time at={lastNight.startedAt} />
          </span>
        </>
      ) : (
        <span className="muted">none yet</span>
      ),
  },
];

export function ScheduleList(): ReactNode {
  const create = (
    <LinkButton kind="primary" icon={Plus} href="/schedules/-/new">
      New schedule
    </LinkButton>
  );
  return (
    <Page title="Schedules" actions={create}>
      <Loaded query={useSchedules()}>
        {(schedules) =>
          schedules.length > 0 ? (
            <Table label="Schedules" columns={columns} rows={schedules} keyOf={({ name }) => name} />
          ) : (
            <EmptyState title="No schedules yet" command='proctor schedules set nightly FILE --cron "0 3 * * *"'>
              A schedule runs an experiment every night, and tells you when an arm gets worse. Make one with New
              schedule, or from a terminal:
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
