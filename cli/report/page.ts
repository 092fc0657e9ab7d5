import type { Report } from '../../core/analysis/report.ts';
import { renderHtmlReport } from '../../infra/html-report.ts';
import { note, print, safe } from '../output.ts';
import { writeText } from '../write-text.ts';

export async function writePage(report: Report, file = `${report.id ?? 'report'}.html`): Promise<void> {
  await writeText(file, await renderHtmlReport(report));
  print({ file, gate: report.gate }, () => safe(`Wrote ${file}. It opens in any browser, and loads nothing.`));
  if (report.gate?.passed === false) note(`The gate failed: ${report.gate.reason}`);
}
