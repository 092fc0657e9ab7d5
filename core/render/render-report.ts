import type { Report } from '../analysis/report.ts';
import { toMarkdown } from './markdown.ts';
import { reportCsv } from './report-csv.ts';
import { reportDocument } from './report-document.ts';

/** The text of a file, which ends in a newline. */
export function renderReport(report: Report, format: 'markdown' | 'csv'): string {
  return format === 'csv' ? reportCsv(report) : toMarkdown(reportDocument(report));
}
