import type { Comparison, Report } from '../analysis/report.ts';
import { type Block, paragraph, section, table } from './document.ts';
import { count, level, pValue, ratio, scaleOf, span, statistic } from './figures.ts';

interface Line {
  method: string;
  estimate?: string | null;
  interval?: string | null;
  p?: number | null;
}

const tests = [
  ['sequential', 'Sequential'],
  ['acrossTasks', 'Across tasks (sign-flip)'],
  ['withinTasks', 'Within tasks (permutation)'],
] as const;

export function comparisonSections(report: Report): Block[] {
  return report.comparisons.flatMap((comparison) =>
    section(
      `${comparison.arm} minus ${comparison.baseline}`,
      table(linesOf(comparison, report), [
        ['Method', ({ method }) => method, 'left'],
        ['Estimate', ({ estimate }) => estimate ?? null],
        [`${level(report.level)} interval`, ({ interval }) => interval ?? null],
        ['p', ({ p }) => pValue(p)],
      ]),
      paragraph(findingsOf(comparison, report)),
    ),
  );
}

function linesOf(comparison: Comparison, report: Report): Line[] {
  const { p, decidedBy, pooled, pairedT } = comparison;
  const { difference, bareDifference } = scaleOf(report);
  const decided = { estimate: difference(comparison.difference), interval: span(comparison.interval, bareDifference) };
  const lines: Line[] = [
    ...tests.flatMap(([test, name]) =>
      test === decidedBy ? { method: `${name}, decides`, ...decided, p: p[test] } : [],
    ),
    { method: 'Corrected for arms and looks', p: comparison.pAdjusted === p[decidedBy] ? null : comparison.pAdjusted },
    ...tests.flatMap(([test, method]) => (test === decidedBy ? [] : { method, p: p[test] })),
    {
      method: 'Pooled runs (Newcombe, Fisher)',
      estimate: difference(pooled?.difference),
      interval: span(pooled?.interval, bareDifference),
      p: p.fisher,
    },
    { method: 'Paired t, by task', estimate: pairedT && `t(${pairedT.degreesOfFreedom}) = ${statistic(pairedT.t)}` },
    {
      method: 'Percentile bootstrap (too narrow if small)',
      interval: span(comparison.bootstrapInterval, bareDifference),
    },
    {
      method: 'Cost ratio',
      estimate: ratio(comparison.costRatio),
      interval: span(comparison.costRatioInterval, ratio),
    },
  ];
  return lines.filter(({ estimate, interval, p }) => estimate || interval || typeof p === 'number');
}

function findingsOf({ verdict, tasks, noWorse, cases, needed }: Comparison, report: Report): string {
  const { bareDifference, difference, size } = scaleOf(report);
  return [
    `Verdict over ${count(tasks, 'shared task')}: ${report.final ? verdict : 'none yet'}.`,
    noWorse && `No worse, within a margin of ${size(report.margin)}: ${noWorse}.`,
    cases &&
      cases.worst !== cases.best &&
      `With the unscored runs, the difference is ${bareDifference(cases.worst)} at worst and ${difference(cases.best)} at best.`,
    needed && powerOf(needed, report),
  ]
    .filter(Boolean)
    .join(' ');
}

function powerOf({ minEffect, moreTasks, moreRepeats }: NonNullable<Comparison['needed']>, report: Report): string {
  const aim = `80% power at ${scaleOf(report).size(minEffect)}`;
  if (moreTasks === 0 || moreRepeats === 0) return `The runs already give ${aim}.`;
  const ways = [moreTasks && count(moreTasks, 'more task'), moreRepeats && count(moreRepeats, 'more repeat')];
  if (!ways.some(Boolean)) return `These runs cannot tell what would give ${aim}.`;
  const limit = moreRepeats === null ? '; more repeats alone would not do' : '';
  return `For ${aim}: ${ways.filter(Boolean).join(', or ')}${limit}.`;
}

export function flippedSection(report: Report): Block[] {
  const { value } = scaleOf(report);
  const tables = report.comparisons.flatMap(({ flipped, baseline, arm }) =>
    table(
      flipped,
      [
        ['Task', (flip) => flip.task, 'left'],
        [baseline, (flip) => value(flip.baseline)],
        [arm, (flip) => value(flip.arm)],
      ],
      { detail: true },
    ),
  );
  return section('Tasks that flipped', tables);
}
