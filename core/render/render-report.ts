import { InputError } from '../errors.ts';
import type { ExperimentReport } from '../experiments/report.ts';
import { showControls } from './controls.ts';
import { toMarkdown } from './markdown.ts';
import { reportCsv } from './report-csv.ts';
import { reportDocument } from './report-document.ts';

/** The text of a file, which ends in a newline. */
export function renderReport(report: ExperimentReport, format: 'markdown' | 'csv' | 'jsonl'): string {
  if (format === 'jsonl') return studyRows(report);
  return format === 'csv' ? reportCsv(report) : toMarkdown(reportDocument(report));
}

function studyRows({ study }: ExperimentReport): string {
  if (!study || !('rows' in study))
    throw new InputError('this report has no study with rows to give as JSONL; use json or csv');
  return study.rows.map((row) => `${showControls(JSON.stringify(row))}\n`).join('');
}
