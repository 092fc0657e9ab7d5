import type { ReactNode } from 'react';
import type { Comparison, Report } from '../../core/analysis/report.ts';
import { isFraction, scaleOf } from '../../core/render/figures.ts';
import { Bar } from '../components/meter.tsx';
import { Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { LongTable } from './long-table.tsx';

type Flip = Comparison['flipped'][number];

interface Props {
  report: Report;
  /** Where a task is to be more than its name. */
  taskCell?(task: string, comparison: Comparison): ReactNode;
}

/** For each arm, the tasks that it or the baseline mostly solves and the other mostly does not. */
export function Flipped({ report, taskCell = (task) => task }: Props): ReactNode {
  const { value } = scaleOf(report);
  return report.comparisons.map((comparison) => {
    const { baseline, arm, flipped } = comparison;
    const side = (key: 'baseline' | 'arm'): Column<Flip> => ({
      title: comparison[key],
      cell: (flip) => (
        <span className="flip-side">
          {value(flip[key])}
          {isFraction(report) && <Bar share={flip[key]} />}
        </span>
      ),
    });
    const task: Column<Flip> = { title: 'Task', kind: 'text', cell: (flip) => taskCell(flip.task, comparison) };
    return (
      flipped.length > 0 && (
        <Panel key={arm} title={`Tasks that flipped between ${baseline} and ${arm}`} flush>
          <div className="blocks">
            <LongTable label="Tasks that flipped" columns={[task, side('baseline'), side('arm')]} rows={flipped} />
          </div>
        </Panel>
      )
    );
  });
}
