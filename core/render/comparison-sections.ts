import type { Comparison, Report } from '../analysis/report.ts';
import { type Block, list, paragraph, section, table } from './document.ts';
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

function findingsOf({ verdict, tasks, noWorse, cases }: Comparison, report: Report): string {
  const { bareDifference, difference, size } = scaleOf(report);
  return [
    `Verdict over ${count(tasks, 'shared task')}: ${report.final ? verdict : 'none yet'}.`,
    noWorse && `No worse, within a margin of ${size(report.margin)}: ${noWorse}.`,
    cases &&
      cases.worst !== cases.best &&
      `With the unscored runs, the difference is ${bareDifference(cases.worst)} at worst and ${difference(cases.best)} at best.`,
  ]
    .filter(Boolean)
    .join(' ');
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

export function neededSection(report: Report): Block[] {
  const { size } = scaleOf(report);
  const needs = report.comparisons.flatMap(({ arm, needed }) => {
    if (!needed) return [];
    const { minEffect, moreTasks, moreRepeats } = needed;
    const aim = `80% power to detect a difference of ${size(minEffect)}`;
    if (moreTasks === 0 || moreRepeats === 0) return `${arm}: the experiment already has ${aim}.`;
    const ways = [
      moreTasks && count(moreTasks, 'more task'),
      moreRepeats && `${count(moreRepeats, 'more repeat')} of each task`,
    ];
    if (!ways.some(Boolean)) return `${arm}: these runs cannot tell what would give ${aim}.`;
    const limit = moreRepeats === null ? '; more repeats alone would not do' : '';
    return `${arm}: ${aim} takes about ${ways.filter(Boolean).join(', or ')}${limit}.`;
  });
  return section('What more is needed', list(needs));
}
