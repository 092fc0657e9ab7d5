import { type Block, type Column, section, table } from '../../render/document.ts';
import { amount, percent, pValue, scaleOf, span, whole } from '../../render/figures.ts';
import type { MemoryFindings } from './shapes.ts';

type TaskRow = MemoryFindings['tasks'][number];

const points = scaleOf({ range: [0, 1] });

export function render({ arms, comparisons, tasks }: MemoryFindings): Block[] {
  const hasHarvest = arms.some(({ harvest }) => harvest);
  const byTask = (title: string, shown: TaskRow[], cell: (counts: TaskRow['arms'][number]) => string): Block[] => {
    const columns = arms.map(
      ({ name }, index): Column<TaskRow> => [name, (task) => task.arms.map(cell)[index] ?? null],
    );
    return table(shown, [[title, ({ task }) => task, 'left'], ...columns], { detail: true });
  };
  const violated = tasks.filter((task) => task.arms.some((arm) => arm.violated > 0));
  return section(
    'Memory',
    table(arms, [
      ['Arm', ({ name }) => name, 'left'],
      ['Memory', ({ memory }) => memory, 'left'],
      ['Runs', ({ n }) => n],
      ['Re-proposed', ({ reproposalRate }) => percent(reproposalRate)],
      ['Violated', ({ violationRate }) => percent(violationRate)],
      ['Changed nothing', ({ idleRate }) => percent(idleRate)],
      ['Turns', ({ turns }) => amount(turns)],
      ['Tokens', ({ tokens }) => whole(tokens)],
      ['Accepted records', ({ harvest }) => harvest?.accepted ?? null],
      ['Tokens for each', ({ cpaa, cpaaUndefined }) => (hasHarvest ? (whole(cpaa) ?? cpaaUndefined) : null)],
    ]),
    table(comparisons, [
      ['Re-proposal', ({ arm, baseline }) => `${arm} minus ${baseline}`, 'left'],
      ['Difference', ({ difference }) => points.difference(difference)],
      ['Interval', ({ interval }) => span(interval, points.bareDifference)],
      ['p across tasks', ({ p }) => pValue(p.acrossTasks)],
      ['Fisher', ({ p }) => pValue(p.fisher)],
      ['Deciding p', ({ pAdjusted }) => pValue(pAdjusted)],
      ['Verdict', ({ verdict }) => verdict, 'left'],
    ]),
    byTask('Re-proposals', tasks, ({ reproposed, n }) => `${reproposed} of ${n}`),
    byTask('Violations', violated, ({ violated, violatedOf }) => `${violated} of ${violatedOf}`),
  );
}
