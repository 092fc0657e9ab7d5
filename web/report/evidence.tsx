import type { ReactNode } from 'react';
import type { Report } from '../../core/analysis/report.ts';
import { armSections, ledgerSection } from '../../core/render/arm-sections.ts';
import { comparisonSections } from '../../core/render/comparison-sections.ts';
import { type Block, type Column, section, table } from '../../core/render/document.ts';
import { scaleOf } from '../../core/render/figures.ts';
import { missingSection } from '../../core/render/report-sections.ts';
import { Sections } from './blocks.tsx';

/** Every figure that the verdict rests on. */
export function Evidence({ report }: { report: Report }): ReactNode {
  const parts = [armSections, comparisonSections, ledgerSection, missingSection, taskSection];
  return <Sections document={parts.flatMap((part) => part(report))} />;
}

function taskSection(report: Report): Block[] {
  const { value } = scaleOf(report);
  const means = report.arms.map(
    ({ name }): Column<Report['tasks'][number]> => [
      name,
      ({ arms }) => value(arms.find((arm) => arm.name === name)?.mean),
    ],
  );
  return section("Each task's mean", table(report.tasks, [['Task', ({ task }) => task, 'left'], ...means]));
}
