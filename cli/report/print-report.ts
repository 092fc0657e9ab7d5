import type { Report } from '../../core/analysis/report.ts';
import { exitCodes, output, print } from '../output.ts';
import type { ReportFlags } from './options.ts';

export async function printReport(report: Report, flags: ReportFlags): Promise<void> {
  const { format = 'terminal', check, write, block, html } = flags;
  if (report.gate?.passed === false) process.exitCode = exitCodes.gate;
  if (html !== undefined) return (await import('./page.ts')).writePage(report, html === true ? undefined : html);
  const file = check ?? write;
  if (file !== undefined)
    return (await import('./block.ts')).keepBlock(report, { file, block, write: write !== undefined });
  const text = output.json ? '' : await textOf(report, format);
  print(report, () => text);
}

async function textOf(report: Report, format: ReportFlags['format']): Promise<string> {
  if (format === 'markdown' || format === 'csv' || format === 'jsonl')
    return (await import('../../core/render/render-report.ts')).renderReport(report, format).trimEnd();
  const { formatDocument } = await import('../format-document.ts');
  const { reportDocument } = await import('../../core/render/report-document.ts');
  return formatDocument(reportDocument(report));
}
