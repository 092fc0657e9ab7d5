import type { Wire } from '../provider.ts';
import type { RunSpec } from '../run-spec.ts';
import { clis } from './clis.ts';
import { configProblem } from './config.ts';
import { agentName, type ExternalAgent } from './spec.ts';

const gatewayWires: readonly Wire[] = ['chat', 'openrouter', 'responses', 'anthropic'];

/** With its version, and without what is empty, so that two spellings of one set-up have one hash. */
export function resolveAgent(agent: ExternalAgent): ExternalAgent {
  const given = Object.entries(agent).filter(
    ([, value]) => typeof value === 'string' || Object.keys(value ?? {}).length > 0,
  );
  const resolved = Object.fromEntries(given) as ExternalAgent;
  return 'name' in resolved ? { ...resolved, version: resolved.version ?? clis[resolved.name].version } : resolved;
}

/** The first option of the spec that the agent cannot honour, and why. */
export function unhonoured(agent: ExternalAgent, spec: RunSpec): [field: string, cause: string] | null {
  const the = `the ${agentName(agent)} agent`;
  const isCli = 'name' in agent;
  const noPrompt = `${the} has no system prompt that Proctor can change`;
  const rules: [applies: unknown, field: string, cause: string][] = [
    [isCli && !spec.model, 'model', `${the} needs one, such as anthropic/claude-sonnet-4-5 or openai/gpt-5`],
    [!spec.harness.startsWith('monolithic'), 'harness', `${the} makes its own plans; use a monolithic harness`],
    [spec.plan, 'plan', `${the} makes its own plans; leave it out`],
    [spec.rescue, 'rescue', `${the} keeps its own conversation, which a rescue would have to cut; leave it out`],
    [spec.compaction?.length, 'compaction', `${the} compacts its own conversation; leave it out`],
    [spec.lessons, 'lessons', `${the} has no tool to record them; leave it out`],
    [!isCli && spec.harness !== 'monolithic', 'harness', `${noPrompt}; use monolithic`],
    [!isCli && spec.systemPrompt, 'systemPrompt', `${noPrompt}; use "files", or the command's own options`],
    [!spec.model && spec.sampling, 'sampling', 'the spec names no model; name one, or leave it out'],
    [
      !spec.model && spec.judge,
      'judge',
      'the spec names no model that could read its guidance; name one, or leave it out',
    ],
  ];
  const [, field, cause] = rules.find(([applies]) => applies) ?? [];
  if (field && cause) return [field, cause];
  return isCli ? configProblem(clis[agent.name], agent) : null;
}

export function wiresOf(agent: ExternalAgent): readonly Wire[] {
  return 'name' in agent ? clis[agent.name].wires : gatewayWires;
}
