import type { Report } from '../analysis/report.ts';
import { type Block, section, table } from './document.ts';
import { count, level } from './figures.ts';

/** Each comparison's own verdict, where the report's summary only lists them. */
export function furtherSummaries({ summary, comparisons }: Report): string[] {
  return comparisons.map((comparison) => comparison.summary).filter((own) => !summary.includes(own));
}

export function basisOf(report: Report): string {
  const { id, name, metric, alternative, looks, ledger, tasks, arms } = report;
  const sides = alternative === 'two-sided' ? alternative : `one-sided (is it ${alternative}?)`;
  return [
    `${name}${id ? ` (${id})` : ''}: ${count(ledger.planned, 'run')} of ${count(tasks.length, 'task')}.`,
    `The metric is ${metric}${arms[0] && arms.length > 1 ? `, and the baseline is ${arms[0].name}` : ''}.`,
    `Tests are ${sides} at ${level(report.level)}${looks > 1 ? `, and allow for ${looks} looks` : ''}.`,
  ].join(' ');
}

export function missingSection({ missing }: Report): Block[] {
  const runs = table(
    missing,
    [
      ['Task', ({ task }) => task, 'left'],
      ['Arm', ({ arm }) => arm, 'left'],
      ['Run', ({ run }) => run, 'left'],
      ['Standing', ({ standing }) => standing, 'left'],
      ['Reason', ({ reason }) => reason, 'left'],
    ],
    { detail: true },
  );
  return section('Runs without a score', runs);
}
