import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Report } from '../../core/analysis/report.ts';
import type { Experiment, ShownCell } from '../../core/experiments/experiment.ts';
import { isLastRound } from '../../core/experiments/rounds.ts';
import { useAddress } from '../address.ts';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Filters, SelectField } from '../components/fields.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Flipped } from '../report/flipped.tsx';
import { useCells } from './queries.ts';
import { RunsSideBySide } from './runs-side-by-side.tsx';

interface Choice {
  task: string;
  baseline: string;
  arm: string;
}

/** The tasks that flipped, and the two arms' runs of one of them. */
export function FlippedView({ experiment, report }: { experiment: Experiment; report: Report }): ReactNode {
  const address = useAddress();
  const flips = report.comparisons.flatMap(({ baseline, arm, flipped }) =>
    flipped.map(({ task }) => ({ task, baseline, arm })),
  );
  const chosen = flips.find(({ task, arm }) => task === address.params.task && arm === address.params.arm) ?? flips[0];
  if (!chosen) {
    return (
      <EmptyState title={`No task has flipped${report.final ? '' : ' yet'}`}>
        A task is here if one arm mostly solves it and the other mostly does not. Evidence has every task's mean.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="columns">
        <Flipped
          report={report}
          taskCell={(task, { arm }) => (
            <Link
              href={address.with({ task, arm, repeat: null, file: null })}
              replace
              className="row-link"
              aria-current={task === chosen.task && arm === chosen.arm}
            >
              {task}
            </Link>
          )}
        />
      </div>
      <Pair experiment={experiment} {...chosen} />
    </>
  );
}

function Pair({ experiment, task, baseline, arm }: Choice & { experiment: Experiment }): ReactNode {
  const address = useAddress();
  const cells = useCells(
    experiment,
    experiment.design.tasks.filter(({ name }) => name === task).map(({ digest }) => digest),
  );
  return (
    <Loaded query={cells}>
      {(all) => {
        const pairs = pairsOf(
          all.filter((cell) => isLastRound(experiment.design, cell)),
          baseline,
          arm,
        );
        const gapOf = ([first, second]: ShownCell[]): number => Math.abs((first?.score ?? 0) - (second?.score ?? 0));
        const pair =
          pairs.find(([cell]) => `${cell.repeat}` === address.params.repeat) ??
          pairs.toSorted((a, b) => gapOf(b) - gapOf(a))[0];
        if (!pair) return <EmptyState title="No repeat of this task is scored in both arms" />;
        return (
          <>
            <Filters>
              <h2 className="flip-title">{task}</h2>
              <SelectField
                label="Repeat"
                options={pairs.map(([{ repeat }]) => `${repeat}`)}
                value={`${pair[0].repeat}`}
                onChange={(repeat) => address.set({ repeat })}
              />
              {address.params.file && (
                <LinkButton kind="quiet" icon={X} href={address.with({ file: null })}>
                  One file only
                </LinkButton>
              )}
            </Filters>
            <RunsSideBySide sides={pair.map(({ arm, runs }) => ({ name: arm, id: runs.at(-1) as string }))} />
          </>
        );
      }}
    </Loaded>
  );
}

/** The runs of one repeat had the same seed. */
function pairsOf(cells: readonly ShownCell[], baseline: string, arm: string): [ShownCell, ShownCell][] {
  const scoredOf = (name: string): ShownCell[] =>
    cells.filter((cell) => cell.arm === name && cell.standing === 'scored');
  const others = new Map(scoredOf(arm).map((cell) => [cell.repeat, cell]));
  return scoredOf(baseline)
    .sort((a, b) => a.repeat - b.repeat)
    .flatMap((cell) => {
      const other = others.get(cell.repeat);
      return other ? [[cell, other]] : [];
    });
}
