import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Trash2, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { scheduleFacts } from '../../core/render/schedule-words.ts';
import type { Schedule } from '../../core/schedules/schedule.ts';
import { addressOf, useAddress } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { Button, LinkButton, PauseButton } from '../components/button.tsx';
import { FormDialog } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Facts } from '../components/facts.tsx';
import { Failure } from '../components/failure.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page, Panel } from '../components/page.tsx';
import { Pager } from '../components/pager.tsx';
import { Warnings } from '../report/blocks.tsx';
import { queryClient } from '../service/query-client.ts';
import { api } from '../service/session.ts';
import { NightDetail, NightTable } from './nights.tsx';
import { refetchInterval, refreshSchedules, useSchedule } from './queries.ts';
import { Trend } from './trend.tsx';

const pageSize = 30;

export function SchedulePage({ params: { name } }: { params: { name: string } }): ReactNode {
  const query = useSchedule(name);
  const paused = query.data?.paused;
  const [isDeleting, setDeleting] = useState(false);
  const command = useMutation<unknown, Error, 'pause' | 'resume' | 'trigger'>({
    mutationFn: (verb) => (verb === 'trigger' ? api().schedules.trigger(name) : api().schedules.control(name, verb)),
    onSuccess: refreshSchedules,
  });
  const actions = query.data && (
    <>
      <Button icon={Zap} busy={command.isPending} onClick={() => command.mutate('trigger')}>
        Run now
      </Button>
      <PauseButton isPaused={query.data.paused} busy={command.isPending} send={command.mutate} />
      <LinkButton icon={Pencil} href={addressOf(['schedules', name, 'edit'])}>
        Edit
      </LinkButton>
      <Button kind="danger" icon={Trash2} onClick={() => setDeleting(true)}>
        Delete
      </Button>
    </>
  );
  return (
    <Page
      title={name}
      parent={{ title: 'Schedules', href: '/schedules' }}
      badges={paused && <Badge tone="warn">paused</Badge>}
      actions={actions}
    >
      <Failure error={command.error} />
      <Loaded query={query}>{(schedule) => <Body key={name} schedule={schedule} />}</Loaded>
      {isDeleting && <DeleteDialog name={name} onClose={() => setDeleting(false)} />}
    </Page>
  );
}

function Body({ schedule }: { schedule: Schedule }): ReactNode {
  const { name, warnings } = schedule;
  const { after, night: asked } = useAddress().params;
  const nights = useQuery({
    queryKey: ['schedules', name, 'nights', after],
    queryFn: () => api().schedules.nights(name, { after, limit: pageSize }),
    refetchInterval,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Warnings warnings={warnings} />
      <Loaded query={nights}>
        {({ items, next }) => {
          const night = items.find(({ number }) => `${number}` === asked) ?? items[0];
          if (!night)
            return (
              <EmptyState title="No night yet">
                The first begins at the next firing, or with Run now. Its trend shows here.
              </EmptyState>
            );
          return (
            <>
              <Trend nights={items} />
              <div className="columns">
                <div className="stack">
                  <NightTable nights={items} current={night} timeZone={schedule.timeZone} />
                  <Pager next={next} />
                </div>
                <NightDetail night={night} />
              </div>
            </>
          );
        }}
      </Loaded>
      <Panel title="Settings">
        <Facts facts={scheduleFacts(schedule)} />
      </Panel>
    </>
  );
}

function DeleteDialog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const removal = useMutation({
    mutationFn: () => api().schedules.delete(name),
    onSuccess: () => {
      navigate('/schedules', { replace: true });
      queryClient.removeQueries({ queryKey: ['schedules'] });
    },
  });
  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete the schedule"
      kind="danger"
      request={removal}
      onSubmit={removal.mutate}
      onClose={onClose}
    >
      <p>Its nights go with it. Their experiments stay, and one that is running goes on.</p>
    </FormDialog>
  );
}
