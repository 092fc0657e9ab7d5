import type { Report } from '../../core/analysis/report.ts';
import { limits } from '../../core/limits.ts';
import { updateBlock } from '../../core/render/generated-block.ts';
import { renderReport } from '../../core/render/render-report.ts';
import { exitCodes, note, print, safe } from '../output.ts';
import { readText } from '../read-text.ts';
import { writeText } from '../write-text.ts';

const outcomes = {
  current: 'is up to date',
  updated: 'was updated',
  stale: 'is out of date; run this command with --write in place of --check',
};

/** Compares a document's generated block with the report, and with `write` brings it up to date. */
export async function keepBlock(
  report: Report,
  { file, block, write }: { file: string; block?: string; write: boolean },
): Promise<void> {
  const before = await readText(file, 'Markdown', limits.resultsBytes);
  const after = updateBlock(before, renderReport(report, 'markdown'), { file, block, fallback: report.name });
  const state = after === before ? 'current' : write ? 'updated' : 'stale';
  if (state === 'stale') process.exitCode = exitCodes.gate;
  if (state === 'updated') await writeText(file, after);
  print({ file, state, gate: report.gate }, () => safe(`The report in ${file} ${outcomes[state]}.`));
  if (report.gate?.passed === false) note(`The gate failed: ${report.gate.reason}`);
}
