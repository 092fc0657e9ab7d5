import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../activities/package-root.ts';
import type { ExperimentReport } from '../core/experiments/report.ts';

/** Vite builds it from web/report/html-report.tsx. It holds React and Plot, and so is loaded only when it is used. */
const built = pathToFileURL(join(packageRoot, 'dist/report/html-report.js')).href;

export async function renderHtmlReport(report: ExperimentReport): Promise<string> {
  const { htmlReport } = (await import(built)) as { htmlReport(report: ExperimentReport): string };
  return htmlReport(report);
}
