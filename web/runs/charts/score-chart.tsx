import { dot, line, ruleY } from '@observablehq/plot';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useCallback } from 'react';
import { Link } from 'wouter';
import { NotFoundError } from '../../../core/errors.ts';
import { formatPercent } from '../../../core/render/run-figures.ts';
import type { Run } from '../../../core/run.ts';
import { unfinishedStates } from '../../../core/run-status.ts';
import type { ScoreByTurn } from '../../../core/score-by-turn.ts';
import { addressOf } from '../../address.ts';
import { Button } from '../../components/button.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Failure } from '../../components/failure.tsx';
import { Loaded } from '../../components/loaded.tsx';
import { Panel } from '../../components/page.tsx';
import { Plot } from '../../components/plot.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { queryClient } from '../../service/query-client.ts';
import { api } from '../../service/session.ts';
import { frame, turnAxis } from './frame.ts';

type Point = ScoreByTurn['points'][number];

const title = 'Score by turn';

export function ScoreChart({ run: { id, endedAt, sessions }, lastTurn }: { run: Run; lastTurn: number }): ReactNode {
  const queryKey = ['score-by-turn', id];
  const scores = useQuery({
    queryKey,
    queryFn: () =>
      api()
        .scoreByTurn(id)
        .catch((error) => (error instanceof NotFoundError ? null : Promise.reject(error))),
    enabled: endedAt !== null,
    refetchInterval: ({ state }) => (state.data && unfinishedStates.includes(state.data.state) ? 1000 : false),
  });
  const start = useMutation({
    mutationFn: () => api().scoreByTurn(id, { start: true }),
    onSuccess: (report) => queryClient.setQueryData(queryKey, report),
  });
  if (!endedAt) {
    return (
      <Panel title={title}>
        <EmptyState title="Not yet">Its snapshots can be graded once the run has ended.</EmptyState>
      </Panel>
    );
  }

  const grade = (
    <Button busy={start.isPending} onClick={() => start.mutate()}>
      Grade every turn
    </Button>
  );
  const { points = [], gradedBy, state } = scores.data ?? {};
  const graded = points.filter(({ percent }) => percent !== null).length;
  const progress = gradedBy && state && (
    <>
      <Link href={addressOf(['runs', gradedBy])}>{`${graded} of ${points.length} snapshots graded`}</Link>
      {graded < points.length && !unfinishedStates.includes(state) && grade}
    </>
  );
  const branches = sessions.flatMap((session) => (session.branch ? session.id : [])).join(' ');
  return (
    <Panel title={title} actions={progress}>
      <Failure error={start.error} />
      <Loaded query={scores}>
        {(report) =>
          report ? (
            <Scores report={report} branches={branches} lastTurn={lastTurn} />
          ) : (
            <EmptyState title="See when each check was won or lost" action={grade}>
              This grades the snapshot of every turn that changed a file. It asks no model.
            </EmptyState>
          )
        }
      </Loaded>
    </Panel>
  );
}

interface ScoresProps {
  report: ScoreByTurn;
  /** The sessions whose snapshots lack their peers' work, and so stand beside the line. */
  branches: string;
  lastTurn: number;
}

function Scores({ report: { run, points }, branches, lastTurn }: ScoresProps): ReactNode {
  const options = useCallback(() => {
    const graded = points.filter(({ percent }) => percent !== null);
    const isOnLine = ({ session }: Point): boolean => session === null || !branches.split(' ').includes(session);
    const end = Math.max(1, lastTurn, ...points.map(({ turn }) => turn));
    const steps = graded.filter(isOnLine);
    // The last snapshot's score holds to the end of the run.
    const tail = points.slice(-1).flatMap((last) => (last === steps.at(-1) ? { ...last, turn: end } : []));
    const at = { x: 'turn', y: 'percent' };
    const stroke = ({ won, lost }: Point): string =>
      `var(--${lost.length > 0 ? 'bad' : won.length > 0 ? 'good' : 'series-1'})`;
    return {
      ...frame,
      x: { ...turnAxis, domain: [0, end] },
      y: { label: 'Score (%)', domain: [0, 100], grid: true, ticks: 5 },
      marks: [
        ruleY([0]),
        line([...steps, ...tail], { ...at, curve: 'step-after', stroke: 'var(--series-1)' }),
        dot(graded, {
          ...at,
          r: 3.5,
          stroke,
          fill: (point) => (isOnLine(point) ? stroke(point) : 'var(--surface)'),
          title: describe,
          tip: true,
        }),
      ],
    };
  }, [points, branches, lastTurn]);
  const columns: Column<Point>[] = [
    {
      title: 'After',
      cell: ({ turn, session }) =>
        session ? (
          <Link href={addressOf(['runs', run, 'changes'], { turn })}>Turn {turn}</Link>
        ) : (
          `The merge at turn ${turn}`
        ),
    },
    { title: 'Score', kind: 'number', cell: ({ percent }) => formatPercent(percent ?? 0) },
    { title: 'Won', kind: 'clip', cell: ({ won }) => won.join(', ') },
    { title: 'Lost', kind: 'clip', cell: ({ lost }) => lost.join(', ') },
  ];
  const moves = points.filter(({ won, lost }) => won.length + lost.length > 0);
  return (
    <>
      <Plot label="The score after each turn that changed a file" options={options} />
      {branches && <p className="muted">A ring is one subtask's own branch, before its wave was merged.</p>}
      {moves.length > 0 && <Table label="Checks won and lost" columns={columns} rows={moves} />}
    </>
  );
}

function describe({ turn, session, percent, won, lost }: Point): string {
  const moved = Object.entries({ won, lost }).flatMap(([way, ids]) =>
    ids.length > 0 ? `${way} ${ids.join(', ')}` : [],
  );
  return [`Turn ${turn}${session ? ` (${session})` : ''}: ${formatPercent(percent ?? 0)}`, ...moved].join('\n');
}
