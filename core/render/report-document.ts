import type { Report } from '../analysis/report.ts';
import type { ExperimentReport } from '../experiments/report.ts';
import { studyOf } from '../studies/studies.ts';
import { armSections, ledgerSection } from './arm-sections.ts';
import { comparisonSections, flippedSection } from './comparison-sections.ts';
import { type Block, type Document, list, paragraph, section, table } from './document.ts';
import { count, level } from './figures.ts';

export function reportDocument(report: ExperimentReport): Document {
  const { gate, warnings, study } = report;
  return [
    paragraph(report.summary, { strong: true }),
    ...list(report.comparisons.map(({ summary }) => summary).filter((summary) => !report.summary.includes(summary))),
    paragraph(basisOf(report)),
    ...section('Warnings', list(warnings)),
    ...(study ? studyOf(study).render(study) : []),
    ...armSections(report),
    ...comparisonSections(report),
    ...ledgerSection(report),
    ...flippedSection(report),
    ...missingSection(report),
    ...(gate ? section('Gate', paragraph(`${gate.passed ? 'Passed' : 'Failed'}: ${gate.reason}`)) : []),
  ];
}

function basisOf(report: Report): string {
  const { id, name, metric, alternative, looks, ledger, tasks, arms } = report;
  const sides = alternative === 'two-sided' ? alternative : `one-sided (is it ${alternative}?)`;
  return [
    `${name}${id ? ` (${id})` : ''}: ${count(ledger.planned, 'run')} of ${count(tasks.length, 'task')}.`,
    `The metric is ${metric}${arms[0] && arms.length > 1 ? `, and the baseline is ${arms[0].name}` : ''}.`,
    `Tests are ${sides} at ${level(report.level)}${looks > 1 ? `, and allow for ${looks} looks` : ''}.`,
  ].join(' ');
}

function missingSection({ missing }: Report): Block[] {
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
