import { type Block, type Column, section, table } from '../../render/document.ts';
import { amount, percent, pValue, scaleOf, span, whole } from '../../render/figures.ts';
import type { MemoryFindings } from './shapes.ts';

const points = scaleOf({ range: [0, 1] });

export function render({ arms, comparisons, tasks }: MemoryFindings): Block[] {
  const hasHarvest = arms.some(({ harvest }) => harvest);
  const ofEachArm = arms.map(
    ({ name }, index): Column<MemoryFindings['tasks'][number]> => [
      name,
      ({ arms: all }) => `${all[index]?.reproposed} of ${all[index]?.n}`,
    ],
  );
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
      ['p by Fisher', ({ p }) => pValue(p.fisher)],
      ['Verdict', ({ verdict }) => verdict, 'left'],
    ]),
    table(tasks, [['Re-proposals', ({ task }) => task, 'left'], ...ofEachArm], { detail: true }),
  );
}
