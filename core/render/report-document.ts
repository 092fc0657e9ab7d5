import type { ExperimentReport } from '../experiments/report.ts';
import { studyOf } from '../studies/studies.ts';
import { armSections, ledgerSection } from './arm-sections.ts';
import { comparisonSections, flippedSection } from './comparison-sections.ts';
import { type Document, list, paragraph, section } from './document.ts';
import { basisOf, furtherSummaries, missingSection } from './report-sections.ts';

export function reportDocument(report: ExperimentReport): Document {
  const { gate, warnings, study } = report;
  return [
    paragraph(report.summary, { strong: true }),
    ...list(furtherSummaries(report)),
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
