import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { basisOf, scoreOf } from '../../core/leaderboard/document.ts';
import {
  type Leaderboard,
  type LeaderboardQuery,
  scoreNameSchema,
  type TaskBoard,
} from '../../core/leaderboard/shapes.ts';
import { count, shortHash } from '../../core/render/figures.ts';
import { someOf } from '../../core/text.ts';
import { useAddress } from '../address.ts';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { type Option, SelectField } from '../components/fields.tsx';
import { ListFilters } from '../components/list-filters.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page, Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { agentNames } from '../experiments/draft-fields.tsx';
import { listIn } from '../form-values.ts';
import { Warnings } from '../report/blocks.tsx';
import { LongTable } from '../report/long-table.tsx';
import { experimentOption, useNewestExperiments, useTaskNames } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { Exclusions } from './exclusions.tsx';
import { labelOf, PassMatrix, Ranking } from './ranking.tsx';

export function LeaderboardPage(): ReactNode {
  const address = useAddress();
  const { task, experiment, agent, setup, rankBy } = address.params;
  const query = { task, experiment, agent, setup: listIn(setup), rankBy } as LeaderboardQuery;
  const board = useQuery({
    queryKey: ['leaderboard', query],
    queryFn: () => api().comparisons.leaderboard(query),
    placeholderData: keepPreviousData,
  });
  const version = board.data?.tasks.find(({ digest }) => digest === task);
  const versions: Option[] = version ? [[version.digest, `${version.name} (${shortHash(version.digest)})`]] : [];
  const isFiltered = Boolean(task || experiment || agent || setup);
  return (
    <Page title="Leaderboard" summary={board.data?.runs.total ? basisOf(board.data) : undefined}>
      <ListFilters
        isFiltered={isFiltered}
        choices={{
          task: ['Task', [...useTaskNames(), ...versions]],
          experiment: ['Experiment', useNewestExperiments().map(experimentOption)],
          agent: ['Agent', agentNames],
        }}
      >
        <SelectField
          label="Rank by"
          options={scoreNameSchema.options}
          value={rankBy ?? 'composite'}
          onChange={(rankBy) => address.set({ rankBy })}
        />
      </ListFilters>
      <Loaded query={board}>
        {(loaded) =>
          loaded.runs.total > 0 ? (
            <Boards board={loaded} />
          ) : isFiltered ? (
            <EmptyState title="No run matches" action={<LinkButton href="/leaderboard">Rank all runs</LinkButton>} />
          ) : (
            <EmptyState
              title="No runs to rank yet"
              action={<LinkButton href="/experiments/new">New experiment</LinkButton>}
            >
              Every set-up that has finished runs is listed here, and is ranked once it has {loaded.minRuns}. Imported
              runs count too.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function Boards({ board }: { board: Leaderboard }): ReactNode {
  const { overall, tasks, warnings, runs } = board;
  const only = tasks.length === 1 ? tasks[0] : undefined;
  const shared = `Over ${count(overall.tasks.length, 'shared task')}: ${someOf(overall.tasks.map(({ name }) => name))}`;
  return (
    <>
      {runs.valid === 0 && <EmptyState title="No run can be ranked">Each is left out, for a reason below.</EmptyState>}
      {only ? (
        <Ranking title={`On ${only.name}`} board={board} groups={only.groups} />
      ) : (
        <Ranking title={shared} board={board} groups={overall.groups} />
      )}
      <Warnings warnings={warnings} />
      {only ? <PassMatrix board={board} task={only} /> : <TaskLeaders board={board} />}
      <Exclusions board={board} />
    </>
  );
}

function TaskLeaders({ board }: { board: Leaderboard }): ReactNode {
  const address = useAddress();
  const columns: Column<TaskBoard>[] = [
    {
      title: 'Task',
      kind: 'clip',
      cell: ({ name, digest }) => (
        <Link href={address.with({ task: digest })} className="row-link" onClick={() => scrollTo(0, 0)}>
          {name}
        </Link>
      ),
    },
    { title: 'Version', minor: true, cell: ({ digest }) => <code className="muted">{shortHash(digest)}</code> },
    { title: 'Set-ups', kind: 'number', minor: true, cell: ({ groups }) => groups.length },
    {
      title: 'First',
      kind: 'clip',
      cell: ({ groups: [first] }) => first && `${first.rank === null ? '~ ' : ''}${labelOf(board, first.setup)}`,
    },
    {
      title: 'Its score',
      kind: 'number',
      cell: ({ groups: [first] }) => first && scoreOf(first[board.rankBy], first.n),
    },
  ];
  return (
    board.tasks.length > 0 && (
      <Panel title="Each task" flush>
        <LongTable label="Tasks" columns={columns} rows={board.tasks} keyOf={({ digest }) => digest} />
      </Panel>
    )
  );
}
