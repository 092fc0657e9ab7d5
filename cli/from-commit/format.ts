import { count } from '../../core/render/figures.ts';
import { paragraphs } from '../../core/text.ts';
import { oneLine, safe, table } from '../output.ts';
import { formatCost } from '../runs/format.ts';
import type { Made, Rejected } from './make-task.ts';

const outputLines = 8;

export function formatOutcomes({ items, rejected }: { items: Made[]; rejected: Rejected[] }): string {
  const rows = items.map(({ folder, failToPass, passToPass, passToFail, flaky, instruction }) => [
    folder,
    ...[failToPass, passToPass, passToFail, flaky].map((list) => list.length),
    formatSource(instruction),
  ]);
  const heading = ['TASK', 'FAIL→PASS', 'PASS→PASS', 'PASS→FAIL', 'FLAKY', 'INSTRUCTION'];
  return paragraphs(
    rows.length > 0 && table([heading, ...rows]),
    ...items.map(
      ({ folder, instruction: { error } }) =>
        error && safe(`${folder} has the commit's message as its instruction, since the model gave none: ${error}`),
    ),
    ...rejected.map(formatRejected),
    `Made ${count(items.length, 'task')}, and rejected ${count(rejected.length, 'commit')}.` +
      (items.length > 0 ? ' Read each instruction.md, and then run: proctor validate FOLDER...' : ''),
  );
}

function formatSource({ source, model, scripted, usage }: Made['instruction']): string {
  if (!usage) return source;
  const tokens = usage.inputTokens === null ? 'usage unknown' : `${usage.inputTokens} in, ${usage.outputTokens} out`;
  const cost = usage.usd === null ? 'cost unknown' : formatCost(usage.usd);
  return `${source} (${model}${scripted ? ', scripted' : ''}: ${tokens}, ${cost})`;
}

function formatRejected({ commit, subject, reason, detail, run, output }: Rejected): string {
  const printed = output ? output.split('\n').slice(-outputLines) : [];
  const lines = [
    ...`${reason}: ${detail}`.split('\n'),
    ...printed.map((line) => `| ${line}`),
    ...(run ? [`See: proctor events ${run} --json`] : []),
  ];
  return [`Rejected ${commit.slice(0, 8)} ${oneLine(subject)}`, ...lines.map(safe)].join('\n  ');
}
