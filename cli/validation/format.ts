import { count } from '../../core/render/figures.ts';
import { formatPercent } from '../../core/render/run-figures.ts';
import type { Finding, Validation } from '../../core/validation/report.ts';
import { oneLine, table } from '../output.ts';

export function formatValidations(items: Validation[]): string {
  const tally = (['valid', 'invalid', 'unknown', 'refused'] as const).flatMap((verdict) => {
    const tasks = items.filter((item) => item.verdict === verdict).length;
    return tasks > 0 ? `${tasks} ${verdict}` : [];
  });
  const total = items.length > 1 ? [`${count(items.length, 'task')}: ${tally.join(', ')}`] : [];
  return [...items.map(formatValidation), ...total].join('\n\n');
}

function formatValidation({ source, verdict, sandbox, probes, errors, warnings }: Validation): string {
  const rows = probes.map(({ agent, runs }) => [
    agent,
    runs.map(({ state, percent }) => (percent === null ? `no score (${state})` : formatPercent(percent))).join(' '),
  ]);
  const line = (level: string, { code, message, run }: Finding): string =>
    `${level} ${code}: ${oneLine(message, 2000)}${run ? ` (proctor show ${run})` : ''}`;
  const lines = [
    ...(rows.length > 0 ? table(rows).split('\n') : []),
    ...errors.map((finding) => line('error', finding)),
    ...warnings.map((finding) => line('warning', finding)),
  ];
  const heading = `${oneLine(source, 400)}: ${verdict}${sandbox ? `, on ${sandbox.backend}` : ''}`;
  return [heading, ...lines.map((text) => `  ${text}`)].join('\n');
}
