import { agentFacts, agentTitle, describeRelaunches } from '../../core/agents/describe.ts';
import type { Spend } from '../../core/budget.ts';
import type { CheckChange } from '../../core/regrade.ts';
import { count } from '../../core/render/figures.ts';
import { formatPercent, formatScore, round } from '../../core/render/run-figures.ts';
import type { Run } from '../../core/run.ts';
import type { Usage } from '../../core/usage.ts';
import { oneLine, table } from '../output.ts';

export function formatCost(usd: number | null): string {
  return usd === null ? 'unknown' : `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

function formatTokens({ inputTokens, outputTokens }: Usage): string | null {
  return inputTokens === null || outputTokens === null ? null : (inputTokens + outputTokens).toLocaleString('en');
}

export function formatSpend(usage: Usage, spent: Spend): string {
  const tokens = formatTokens(usage) ?? `about ${spent.tokens.toLocaleString('en')}`;
  return `${tokens} tokens · ${usage.usd === null ? 'cost unknown' : formatCost(usage.usd)}`;
}

function agentOf({ spec, provenance, parent }: Run): string {
  if (parent?.kind === 'regrade') return `regrade of ${parent.id}`;
  return [parent?.kind, agentTitle(spec.agent), spec.model, provenance.scripted && '(scripted)']
    .filter(Boolean)
    .join(' ');
}

export function formatSandbox({ provenance }: Run): string {
  const { backend, image, backendNote, limitsEnforced, unenforced, network, verifier } = provenance;
  const facts = [
    backend,
    image,
    provenance.imageSubstitutes && `stand-ins for ${Object.keys(provenance.imageSubstitutes).join(' and ')}`,
    network ? 'with network' : 'no network',
    verifier !== 'fresh' && `${verifier} verifier`,
    limitsEnforced ? unenforced.length > 0 && `${unenforced.join(', ')} unenforced` : 'limits unenforced',
  ];
  return `${facts.filter(Boolean).join(', ')}${backendNote ? ` (${backendNote})` : ''}`;
}

export function formatRun(run: Run): string {
  const { spec, parent, usage, error, checks, sessions, compaction, score } = run;
  const facts: [string, string | null | false][] = [
    ['run', run.id],
    ['parent', parent?.kind === 'fork' && `${parent.id}, after turn ${parent.turn}`],
    ['follows', parent?.kind === 'follow-up' && parent.id],
    ['imported', run.importedAt],
    ['task', run.task.name],
    ['agent', agentOf(run)],
    ...agentFacts(spec.agent).map(([name, fact = '']): [string, string] => [name, oneLine(fact, 300)]),
    ['harness', spec.harness !== 'monolithic' && spec.harness],
    ['pipeline', pipelineOf(run)],
    ['sandbox', formatSandbox(run)],
    ['state', run.endedAt ? run.state : `${run.state}, in ${run.phase}`],
    ['restarted', run.restarts > 0 && count(run.restarts, 'time')],
    ['relaunched', describeRelaunches(run.relaunches)],
    ['paused', run.pauseReason ?? (run.pauseAfterTask && run.state !== 'paused' && 'after the running subtask')],
    ['waiting', run.waiting?.message ?? null],
    ['stopped', run.stopReason && `${run.stopReason}: ${oneLine(run.stopDetail ?? '', 300)}`],
    ['error', error && `${error.source}: ${error.message}`],
    ['assisted', run.assisted.join(', ')],
    ['judge', judgeOf(run)],
    ['lessons', run.lessons.length > 0 && `${run.lessons.length}; see them with: proctor lessons ${run.id}`],
    [
      'compaction',
      compaction.freedTokens > 0 &&
        `freed ${count(compaction.freedTokens, 'token')} in ${round(compaction.seconds, 1)} s`,
    ],
    [
      'usage',
      `${count(usage.turns, 'turn')} · ${formatSpend(usage, run.spent)} · ${round(usage.workingSeconds, 1)} s working`,
    ],
    ['score', run.endedAt && formatScore(score)],
    ['unassisted', typeof score?.unassisted === 'number' && `${formatPercent(score.unassisted)} before the rescue`],
  ];
  const rows = checks.map(({ id, status, earned, weight, detail, evidence }) => [
    id,
    status,
    `${round(earned, 4)}/${weight}`,
    `${oneLine(detail, 160)}${evidence ? ' (log evidence)' : ''}`,
  ]);
  const sections = [table(facts.flatMap(([name, fact]) => (fact ? [[name, fact]] : [])))];
  if (sessions.length > 1) sections.push(formatSessions(run));
  if (Object.keys(usage.byRole).length > 1) sections.push(formatRoles(run));
  if (rows.length > 0) sections.push(table([['CHECK', 'STATUS', 'EARNED', 'DETAIL'], ...rows]));
  if (run.changedChecks) sections.push(formatChanges(run.changedChecks));
  const flags = run.flags.map(({ kind, path, detail }) => [kind, path ?? '', detail]);
  if (flags.length > 0) sections.push(table([['FLAG', 'PATH', 'DETAIL'], ...flags]));
  return sections.join('\n\n');
}

/** The stages that the run has been through, when it has had more than the usual three. */
function pipelineOf({ plan, sessions, checkpoints, checks, score, assisted }: Run): string | false {
  const hasPlanner = sessions.some(({ kind }) => kind === 'plan');
  const stages = {
    plan: plan !== null || hasPlanner,
    dispatch: sessions.length > Number(hasPlanner),
    judge: checkpoints.total > 0,
    rescue: assisted.includes('rescue'),
    oracle: checks.length > 0,
    score: score !== null,
  };
  const reached = Object.entries(stages).flatMap(([name, isReached]) => (isReached ? name : []));
  return (stages.plan || stages.judge || stages.rescue) && reached.join(' → ');
}

function judgeOf({ provenance: { judge }, checkpoints: { total, offTrack } }: Run): string | false {
  if (!judge || total === 0) return false;
  const model = `${judge.provider}/${judge.model}${judge.scripted ? ' (scripted)' : ''}`;
  return `${model}: ${count(total, 'checkpoint')}, ${offTrack} off track`;
}

function formatChanges(changes: CheckChange[]): string {
  if (changes.length === 0) return 'No check changed.';
  const standing = (check: CheckChange['after']): string =>
    check ? `${check.status} ${round(check.earned, 4)}/${check.weight}` : 'not in the task';
  const rows = changes.map(({ id, before, after }) => [id, standing(before), standing(after)]);
  return table([['CHANGED', 'BEFORE', 'NOW'], ...rows]);
}

function formatSessions({ sessions }: Run): string {
  const rows = sessions.map(({ id, wave, spent, budget, stopReason, stopDetail }) => [
    id,
    wave || '',
    `${spent.turns}/${budget.turns}`,
    stopReason ? `${stopReason}: ${oneLine(stopDetail ?? '', 70)}` : '',
  ]);
  return table([['SESSION', 'WAVE', 'TURNS', 'STOPPED'], ...rows]);
}

function formatRoles({ usage }: Run): string {
  const rows = Object.entries(usage.byRole).map(([role, own]) => [
    role,
    own.calls,
    formatTokens(own) ?? 'unknown',
    formatCost(own.usd),
    round(own.workingSeconds, 1),
  ]);
  return table([['ROLE', 'CALLS', 'TOKENS', 'COST', 'SECONDS'], ...rows]);
}

export function formatRuns(runs: Run[]): string {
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
