import type { Run } from '../core/run.ts';
import type { Usage } from '../core/run-status.ts';
import type { Score } from '../core/score.ts';
import { oneLine, table } from './output.ts';

const round = (value: number, digits = 2): number => Number(value.toFixed(digits));

export function formatScore(score: Score | null): string {
  if (!score || score.possible === 0) return 'no score';
  const { earned, possible, percent, partialPercent } = score;
  // Rounded down, so that a run which missed something never reads as 100%.
  const shown = `${Math.floor((percent ?? partialPercent ?? 0) * 10 + 1e-9) / 10}%`;
  return `${round(earned, 4)}/${round(possible, 4)} (${percent === null ? `partial: ${shown}` : shown})`;
}

export function formatCost(usd: number | null): string {
  return usd === null ? 'unknown' : `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

export function formatSpend({ inputTokens, outputTokens, usd }: Usage): string {
  const tokens =
    inputTokens === null || outputTokens === null ? 'unknown' : (inputTokens + outputTokens).toLocaleString('en');
  return `${tokens} tokens · ${usd === null ? 'cost unknown' : formatCost(usd)}`;
}

function agentOf({ spec, provenance }: Run): string {
  return [spec.agent, spec.model, provenance.scripted && '(scripted)'].filter(Boolean).join(' ');
}

export function formatSandbox({ provenance }: Run): string {
  const { backend, image, backendNote, limitsEnforced, network } = provenance;
  const facts = [backend, image, network ? 'with network' : 'no network', !limitsEnforced && 'limits unenforced'];
  return `${facts.filter(Boolean).join(', ')}${backendNote ? ` (${backendNote})` : ''}`;
}

export function formatRun(run: Run): string {
  const { usage, error, checks } = run;
  const facts: [string, string | null | false][] = [
    ['run', run.id],
    ['task', run.task.name],
    ['agent', agentOf(run)],
    ['sandbox', formatSandbox(run)],
    ['state', run.endedAt ? run.state : `${run.state}, in ${run.phase}`],
    ['paused', run.pauseReason],
    ['waiting', run.waiting?.message ?? null],
    ['stopped', run.stopReason && `${run.stopReason}: ${oneLine(run.stopDetail ?? '')}`],
    ['error', error && `${error.source}: ${error.message}`],
    ['assisted', run.assisted.join(', ')],
    [
      'usage',
      `${usage.turns} ${usage.turns === 1 ? 'turn' : 'turns'} · ${formatSpend(usage)} · ${round(usage.workingSeconds, 1)} s working`,
    ],
    ['score', run.endedAt && formatScore(run.score)],
  ];
  const rows = checks.map(({ id, status, earned, weight, detail }) => [
    id,
    status,
    `${round(earned, 4)}/${weight}`,
    oneLine(detail, 160),
  ]);
  const sections = [table(facts.flatMap(([name, fact]) => (fact ? [[name, fact]] : [])))];
  if (rows.length > 0) sections.push(table([['CHECK', 'STATUS', 'EARNED', 'DETAIL'], ...rows]));
  return sections.join('\n\n');
}

export function formatRuns(runs: Run[]): string {
  if (runs.length === 0) return 'No runs. Start one with: proctor run TASK --model PROVIDER/MODEL';
  const rows = runs.map((run) => [
    run.id,
    oneLine(run.task.name, 40),
    oneLine(agentOf(run), 60),
    run.state,
    run.usage.turns,
    formatCost(run.usage.usd),
    run.score ? formatScore(run.score) : '',
  ]);
  return table([['RUN', 'TASK', 'AGENT', 'STATE', 'TURNS', 'COST', 'SCORE'], ...rows]);
}
