import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Design } from '../../core/experiments/design.ts';
import type { Experiment, ShownCell } from '../../core/experiments/experiment.ts';
import { groupBy } from '../../core/group-by.ts';
import { formatPercent } from '../../core/render/run-figures.ts';
import { addressOf, useAddress } from '../address.ts';
import type { Tone } from '../components/badge.tsx';
import { LinkButton } from '../components/button.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { useCells } from './queries.ts';

type Task = Design['tasks'][number];
type Round = Pick<ShownCell, 'arm' | 'round'> & { title: string };

const mostTasks = 50;
const cellsOnAPage = 1000;

/** Tasks × arms, with a square for each planned run. */
export function Grid({ experiment }: { experiment: Experiment }): ReactNode {
  const { tasks, arms, repeats } = experiment.design;
  const address = useAddress();
  const rounds = roundsIn(arms);
  const size = Math.min(mostTasks, Math.ceil(cellsOnAPage / rounds.length / repeats));
  const pages = Math.ceil(tasks.length / size);
  const page = Math.min(pages, Math.max(1, Math.trunc(Number(address.params.page)) || 1));
  const shown = tasks
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
    .slice((page - 1) * size, page * size);
  const cells = useCells(
    experiment,
    shown.map(({ digest }) => digest),
  );
  const pager = pages > 1 && (
    <>
      {page > 1 && (
        <LinkButton kind="quiet" icon={ChevronLeft} label="Earlier tasks" href={address.with({ page: page - 1 })} />
      )}
      Page {page} of {pages}
      {page < pages && (
        <LinkButton kind="quiet" icon={ChevronRight} label="Later tasks" href={address.with({ page: page + 1 })} />
      )}
    </>
  );
  return (
    <Panel title="Runs" actions={pager} flush>
      <div className="blocks">
        <Loaded query={cells}>
          {(all) => (
            <Table
              label="Runs by task and arm"
              columns={columnsOf(rounds, all)}
              rows={shown}
              keyOf={({ digest }) => digest}
            />
          )}
        </Loaded>
        <p className="muted">
          Each square opens a run. It has the score in percent, or ● under way, ~ partial, ! errored, – cancelled.
        </p>
      </div>
    </Panel>
  );
}

/** An arm that is trained has a column for each of its rounds. */
function roundsIn(arms: Design['arms']): Round[] {
  return arms.flatMap(({ name: arm, rounds = 0 }) =>
    Array.from({ length: rounds + 1 }, (_, round) => ({
      arm,
      round,
      title: rounds > 0 ? `${arm}, round ${round}` : arm,
    })),
  );
}

function columnsOf(rounds: readonly Round[], cells: readonly ShownCell[]): Column<Task>[] {
  const byTask = groupBy(cells, ({ task }) => task);
  const ofEachArm = rounds.map(
    ({ arm, round, title }): Column<Task> => ({
      title,
      cell: ({ name }) => (
        <div className="squares">
          {byTask
            .get(name)
            ?.filter((cell) => cell.arm === arm && cell.round === round)
            .sort((a, b) => a.repeat - b.repeat)
            .map((cell) => (
              <Square key={cell.repeat} cell={cell} column={title} />
            ))}
        </div>
      ),
    }),
  );
  return [{ title: 'Task', kind: 'clip', cell: ({ name }) => <span title={name}>{name}</span> }, ...ofEachArm];
}

function lookOf({ standing, score, underWay }: ShownCell): [sign: string, words: string, tone?: Tone] {
  if (score !== null)
    return [
      `${Math.floor(score * 100 + 1e-9)}`,
      formatPercent(score * 100),
      score === 1 ? 'good' : score > 0 ? 'warn' : 'bad',
    ];
  if (standing === 'pending') return underWay ? ['●', 'under way', 'accent'] : ['', 'yet to start'];
  const sign = { partial: '~', errored: '!', cancelled: '–', scored: '?' }[standing];
  return [sign, standing, 'neutral'];
}

function Square({ cell, column }: { cell: ShownCell; column: string }): ReactNode {
  const { task, repeat, runs, reason } = cell;
  const [sign, words, tone] = lookOf(cell);
  const attempts = runs.length > 1 ? `, at attempt ${runs.length}` : '';
  const label = `${task}, ${column}, repeat ${repeat}: ${words}${attempts}${reason ? `: ${reason}` : ''}`;
  const look = { className: 'square', 'data-tone': tone, title: label, 'aria-label': label };
  const run = runs.at(-1);
  return run ? (
    <Link href={addressOf(['runs', run])} {...look}>
      {sign}
    </Link>
  ) : (
    <span role="img" {...look}>
      {sign}
    </span>
  );
}
