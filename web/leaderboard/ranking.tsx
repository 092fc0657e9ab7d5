import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { scoreOf } from '../../core/leaderboard/document.ts';
import { type Group, type Leaderboard, scoreNameSchema, type TaskBoard } from '../../core/leaderboard/shapes.ts';
import { dollars, level, shortHash } from '../../core/render/figures.ts';
import { addressOf, useAddress } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { fractions } from '../report/axes.ts';
import { CostPlot } from '../report/cost-plot.tsx';
import { IntervalPlot } from '../report/interval-plot.tsx';
import { LongTable } from '../report/long-table.tsx';

const groupsPlotted = 12;
const scoreTitles = { composite: 'Composite', functional: 'Functional', unassisted: 'Unassisted' };

export function labelOf({ setups }: Leaderboard, setup: string): string {
  return setups.find((each) => each.setup === setup)?.label ?? shortHash(setup);
}

export function Ranking({
  title,
  board,
  groups,
}: {
  title: string;
  board: Leaderboard;
  groups: readonly Group[];
}): ReactNode {
  const { task } = useAddress().params;
  const plotted = useMemo(
    () =>
      groups.slice(0, groupsPlotted).map(({ setup, rank, usd, [board.rankBy]: estimate }) => ({
        name: labelOf(board, setup),
        value: estimate?.mean ?? null,
        mean: estimate?.mean ?? null,
        usd,
        interval: estimate?.interval ?? null,
        tone: rank === null ? ('neutral' as const) : undefined,
      })),
    [board, groups],
  );
  if (groups.length === 0) return null;
  const which = groups.length > groupsPlotted && `The first ${groupsPlotted}`;
  return (
    <>
      <Panel title={title} flush>
        <LongTable
          label="Ranking"
          columns={columnsOf(board, groups, task)}
          rows={groups}
          keyOf={({ setup }) => setup}
        />
      </Panel>
      <div className="columns">
        <Panel title={`${scoreTitles[board.rankBy]} score`} actions={which || `${level(board.level)} intervals`}>
          <IntervalPlot label="Scores" kind="values" estimates={plotted} range={fractions} />
        </Panel>
        <Panel title="Score against cost" actions={which}>
          <CostPlot metric={board.rankBy} spenders={plotted} />
        </Panel>
      </div>
    </>
  );
}

function columnsOf(board: Leaderboard, groups: readonly Group[], task: string | undefined): Column<Group>[] {
  const scores = scoreNameSchema.options
    .filter(
      (name) =>
        name === board.rankBy ||
        groups.some((group) => group[name] && (name === 'composite' || group[name].mean !== group.composite?.mean)),
    )
    .map(
      (name): Column<Group> => ({
        title: scoreTitles[name],
        kind: 'number',
        minor: name !== board.rankBy,
        cell: (group) => scoreOf(group[name], group.n),
      }),
    );
  const asides = ({ excluded, assisted: { judge, rescue } }: Group): string =>
    [excluded && `${excluded} excluded`, judge && `${judge} helped by the judge`, rescue && `${rescue} rescued`]
      .filter(Boolean)
      .join(', ');
  const setOf = (group?: Group): string => `setup:${shortHash(group?.setup ?? '')}`;
  return [
    { title: 'Rank', kind: 'number', cell: ({ rank }) => rank ?? <span title="Too few runs for a rank">~</span> },
    {
      title: 'Set-up',
      kind: 'text',
      cell: (group) => (
        <>
          {labelOf(board, group.setup)} <span className="muted">{asides(group)}</span>
        </>
      ),
    },
    { title: 'Hash', minor: true, cell: ({ setup }) => <code className="muted">{shortHash(setup)}</code> },
    ...scores,
    { title: 'Runs', kind: 'number', minor: true, cell: ({ n }) => n },
    { title: 'Cost a run', kind: 'number', minor: true, cell: ({ usd }) => dollars(usd) ?? 'unknown' },
    {
      title: 'With the first',
      minor: true,
      cell: (group) =>
        group !== groups[0] && (
          <Link
            href={addressOf(['compare'], {
              baseline: setOf(groups[0]),
              candidate: setOf(group),
              task,
              sharedTasks: 'yes',
            })}
          >
            Compare
          </Link>
        ),
    },
  ];
}

/** How often each set-up passed each check. */
export function PassMatrix({ board, task: { groups } }: { board: Leaderboard; task: TaskBoard }): ReactNode {
  type Check = TaskBoard['groups'][number]['checks'][number];
  const ofEach = groups.map(
    ({ setup, checks, n }): Column<Check> => ({
      title: labelOf(board, setup),
      cell: ({ id }) => {
        const passed = checks.find((check) => check.id === id)?.passed ?? 0;
        return <Badge tone={passed === n ? 'good' : passed > 0 ? 'warn' : 'bad'}>{`${passed}/${n}`}</Badge>;
      },
    }),
  );
  const name: Column<Check> = {
    title: 'Check',
    cell: ({ id, category }) => (
      <>
        {id} <span className="muted">{category}</span>
      </>
    ),
  };
  return (
    <Panel title="Checks passed" flush>
      <div className="blocks">
        <Table label="Checks passed" columns={[name, ...ofEach]} rows={groups[0]?.checks ?? []} />
      </div>
    </Panel>
  );
}
