import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { rangeOf } from '../../core/analysis/metrics.ts';
import { formatDelivery, timeIn } from '../../core/render/schedule-words.ts';
import type { Night, Since } from '../../core/schedules/night.ts';
import { addressOf, useAddress } from '../address.ts';
import { Notice } from '../components/notice.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { IntervalPlot } from '../report/interval-plot.tsx';
import { NightBadge } from './night-badge.tsx';

const tones = { regressed: 'bad', improved: 'good', inconclusive: 'neutral' } as const;

export function NightTable({
  nights,
  current,
  timeZone,
}: {
  nights: readonly Night[];
  current: Night;
  timeZone: string;
}): ReactNode {
  const address = useAddress();
  const columns: Column<Night>[] = [
    {
      title: 'Night',
      cell: (night) => (
        <Link
          href={address.with({ night: night.number })}
          replace
          className="row-link"
          aria-current={night === current}
        >
          Night {night.number}
        </Link>
      ),
    },
    { title: 'Began', cell: ({ startedAt }) => <span title={timeZone}>{timeIn(timeZone, startedAt)}</span> },
    { title: 'State', cell: (night) => <NightBadge night={night} /> },
    {
      title: 'Scored',
      kind: 'number',
      minor: true,
      cell: ({ ledger }) => ledger && `${ledger.scored}/${ledger.planned}`,
    },
  ];
  return <Table label="Nights" columns={columns} rows={nights} keyOf={({ id }) => id} />;
}

export function NightDetail({ night }: { night: Night }): ReactNode {
  const { number, experiment, summary, since, alerts } = night;
  return (
    <Panel
      title={`Night ${number}`}
      actions={
        <>
          {experiment && <Link href={addressOf(['experiments', experiment])}>Its experiment</Link>}
          <NightBadge night={night} />
        </>
      }
    >
      <p className="with-breaks">{summary ?? 'Its experiment has not ended.'}</p>
      {since && since.arms.length > 0 && <Changes since={since} />}
      {alerts.map((alert) => (
        <Notice
          key={alert.id}
          tone={alert.delivery === 'failed' ? 'bad' : 'neutral'}
          title={`Alert (${alert.reasons.join(', ')}):`}
        >
          {formatDelivery(alert)}
          {summary === null && `\n${alert.text}`}
        </Notice>
      ))}
    </Panel>
  );
}

function Changes({ since }: { since: Since }): ReactNode {
  const { range, estimates } = useMemo(
    () => ({
      range: rangeOf(since.metric),
      estimates: since.arms.map(({ arm, difference, interval, verdict }) => ({
        name: arm,
        value: difference,
        interval,
        tone: tones[verdict],
      })),
    }),
    [since],
  );
  return <IntervalPlot label="Each arm's change" kind="differences" estimates={estimates} range={range} />;
}
