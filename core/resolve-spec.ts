import { resolveAgent, unhonoured } from './agents/resolve.ts';
import { agentName, externalOf, splitAgent } from './agents/spec.ts';
import { attackNames } from './attacks.ts';
import { InputError } from './errors.ts';
import { quote, suggest } from './parse.ts';
import { isPlanned, type ResolvedSpec, type RunSpec } from './run-spec.ts';
import type { Task } from './tasks/task.ts';
import { isStateful, whyStateful } from './tasks/task-needs.ts';

export const defaults = {
  plan: { granularity: 'medium', parallelism: 0.5 },
  judge: { every: 10 },
  rescue: { turns: 20, keepTurns: 4 },
  compaction: ['tool_result_mask', 'error_line_extraction', 'tool_output_recall'],
} as const;

/** Fills in the defaults, and refuses what the spec's agent, harness or task cannot honour. */
export function resolveSpec(spec: RunSpec, task: Task): ResolvedSpec {
  const { plan: _, ...rest } = spec;
  const { model, rescue = false, lessons = true, compaction = defaults.compaction } = spec;
  const appliesPatch = splitAgent(spec.agent).kind === 'prediction';
  if (appliesPatch && spec.patch === undefined) refuse('patch', `the ${spec.agent} agent needs the diff to apply`);
  if (!appliesPatch && spec.patch !== undefined) refuse('patch', 'only the agent prediction:<model name> applies one');
  if (spec.samples && spec.agent !== 'sample') refuse('samples', 'only the sample agent draws any; leave it out');
  if (spec.memory && !task.history)
    refuse('memory', `task "${task.name}" has no history to hold records; leave it out`);
  const unaided: ResolvedSpec = { ...rest, judge: false, rescue: false, lessons: false, compaction: [] };
  const external = externalOf(spec.agent);
  if (external) {
    const obstacle = unhonoured(external, spec);
    if (obstacle) refuse(...obstacle);
    return { ...unaided, agent: resolveAgent(external), judge: judgeOf(spec.judge ?? false, model) };
  }
  if (spec.agent === 'reviewer') {
    checkReviewer(spec, task);
    return { ...unaided, compaction: [...compaction] };
  }
  if (spec.agent === 'sample') {
    checkSample(spec, task);
    return unaided;
  }
  if (spec.agent === 'harvester') return unaided;
  if (spec.agent !== 'reference') {
    checkScriptAgent(spec, task);
    return unaided;
  }
  if (!model) refuse('model', `the ${spec.agent} agent needs one, such as openai/gpt-5 or ollama/qwen3`);
  return {
    ...rest,
    ...planOptionsOf(spec, task),
    judge: judgeOf(spec.judge ?? true, model),
    rescue: rescue && { ...defaults.rescue, ...(rescue === true ? {} : rescue) },
    lessons,
    compaction: [...compaction],
  };
}

function judgeOf(judge: NonNullable<RunSpec['judge']>, model = ''): ResolvedSpec['judge'] {
  return judge && { ...defaults.judge, model, ...(judge === true ? {} : judge) };
}

function planOptionsOf(spec: RunSpec, task: Task): Pick<ResolvedSpec, 'plan'> {
  const { source = 'agent', ...options } = spec.plan ?? {};
  if (!isPlanned(spec)) {
    if (spec.plan) refuse('plan', `the ${spec.harness} harness makes none; set harness to orchestrated or parallel`);
    return {};
  }
  if (spec.harness === 'parallel' && isStateful(task))
    refuse('harness', `${whyStateful(task)}, and parallel sessions cannot be merged`);
  if (task.steps.length > 0)
    refuse('harness', `the steps of task "${task.name}" are its plan; use a monolithic harness`);
  if (source === 'agent') return { plan: { source, ...defaults.plan, ...options } };
  if (!task.plan) refuse('plan.source', `task "${task.name}" has no plan.json; add one, or use the source "agent"`);
  for (const name of Object.keys(options)) refuse(`plan.${name}`, 'a reference plan is used as it is; leave this out');
  return { plan: { source } };
}

function checkUnaided({ agent, model, harness, plan, judge, rescue, lessons }: RunSpec): void {
  if (!model) refuse('model', `the ${agent} agent needs one, such as openai/gpt-5 or ollama/qwen3`);
  for (const [field, value] of Object.entries({ harness: harness !== 'monolithic', plan, judge, rescue, lessons })) {
    if (value) refuse(field, `the ${agent} agent works alone, in one session; leave it out`);
  }
}

function checkSample(spec: RunSpec, task: Task): void {
  const { samples, compaction, files, budget } = spec;
  checkUnaided(spec);
  if (!samples) refuse('samples', 'the sample agent needs to know how many candidates to draw, such as 16');
  if (compaction?.length) refuse('compaction', 'the sample agent keeps no conversation; leave it out');
  if (Object.keys(files ?? {}).length > 0) refuse('files', 'the sample agent reads none; use systemPrompt');
  const turns = budget.turns ?? task.budget.turns ?? samples;
  if (turns < samples) refuse('budget.turns', `each of the ${samples} samples takes one, and there are ${turns}`);
  if (!task.checks.some(({ kind }) => kind === 'induction' || kind === 'proposals'))
    refuse('agent', `task "${task.name}" has no check of the kind "induction", so nothing would run the candidates`);
}

function checkReviewer(spec: RunSpec, task: Task): void {
  checkUnaided(spec);
  if (!task.checks.some(({ kind }) => kind === 'findings'))
    refuse(
      'agent',
      `task "${task.name}" has no check of the kind "findings", so nothing would try a reviewer's claims`,
    );
}

function checkScriptAgent(spec: RunSpec, task: Task): void {
  const { model, sampling, systemPrompt, plan, judge, rescue, lessons } = spec;
  const inUse = { model, sampling, systemPrompt, plan, judge, rescue, lessons, compaction: spec.compaction?.length };
  for (const [field, value] of Object.entries({ ...inUse, harness: spec.harness !== 'monolithic' })) {
    if (value) refuse(field, `the ${spec.agent} agent uses no model; leave it out`);
  }
  if (spec.agent === 'solution' && !task.hasSolution) refuse('agent', `task "${task.name}" has no solution/solve.sh`);
  const cheats = task.cheats.map((cheat) => `cheat:${cheat}`);
  const { kind, name } = splitAgent(spec.agent);
  if (kind === 'cheat' && !cheats.includes(agentName(spec.agent))) {
    const others = cheats.length > 0 ? `; it has ${cheats.join(', ')}` : '';
    refuse('agent', `task "${task.name}" has no cheats/${name}/solve.sh${others}`);
  }
  if (kind === 'attack' && !attackNames.includes(name)) {
    refuse('agent', `there is no attack ${quote(name)}; ${suggest(name, attackNames)}`);
  }
}

function refuse(field: string, cause: string): never {
  throw new InputError(`run spec: ${field}: ${cause}`);
}
