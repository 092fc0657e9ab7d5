import { count } from '../../core/render/figures.ts';
import type { Run } from '../../core/run.ts';
import { paragraphs } from '../../core/text.ts';
import { oneLine, safe, table } from '../output.ts';
import { formatSpend } from '../runs/format.ts';
import type { Harvest } from './write-findings.ts';

export function formatHarvest({ run, items, rejected }: Harvest & { run: Run }): string {
  const made = items.map(({ folder, severity, description }) => [folder, severity, oneLine(description, 70)]);
  const dropped = rejected.map(({ detail, severity, description }) => [detail, severity, oneLine(description, 70)]);
  const model = `${run.spec.model}${run.provenance.scripted ? ' (scripted)' : ''}`;
  const cut = run.error?.message ?? (run.stopReason !== 'done' && (run.stopDetail ?? `it was ${run.state}`));
  return paragraphs(
    made.length > 0 && table([['FINDING', 'SEVERITY', 'DEFECT'], ...made]),
    dropped.length > 0 && table([['REJECTED, AS', 'SEVERITY', 'CLAIM'], ...dropped]),
    cut && `The reviewer did not finish: ${oneLine(cut, 400)}`,
    safe(
      `${model} made ${count(items.length + rejected.length, 'claim')} in ${run.id} (${formatSpend(run.usage, run.spent)}).`,
    ),
    `Made ${count(items.length, 'task')}.` +
      (items.length > 0 ? ' Read each: a script that holds shows a behaviour, and not that it is wrong.' : ''),
  );
}
