import { cliNames } from '../../../core/agents/clis.ts';
import { samplingSchema } from '../../../core/conversation.ts';
import { memorySchema } from '../../../core/memory/history.ts';
import { runSpecSchema } from '../../../core/run-spec.ts';

export type Pair = [name: string, text: string];

/** What has been typed, by each option's path in the spec. An option that is empty keeps its default. */
export type Draft = Record<string, string | Pair[] | undefined>;

export interface Option {
  path: string;
  label: string;
  /** A line of text, unless it says otherwise. `lines` is a list, and `order` one of strategies. */
  kind?: 'number' | 'switch' | 'text' | 'lines' | 'files' | 'variables' | 'order';
  choices?: readonly string[];
  /** What holds when it is left empty. */
  unset?: string;
  hint?: string;
  /** Whether the choices so far can honour it. If not, it is hidden and left out. */
  when?(draft: Draft): boolean;
}

const is =
  (...agents: string[]) =>
  ({ agent }: Draft): boolean =>
    agents.includes(String(agent || 'reference'));
const isReference = is('reference');
const isCli = is(...cliNames);
const isExternal = is(...cliNames, 'command');
const hasPrompt = is('reference', 'reviewer', 'sample', ...cliNames);
const hasModel = is('reference', 'reviewer', 'sample', ...cliNames, 'command');
const plans = (draft: Draft): boolean =>
  isReference(draft) && ['orchestrated', 'parallel'].includes(String(draft.harness));
const hasPlanner = (draft: Draft): boolean => plans(draft) && draft['plan.source'] !== 'reference';
const isJudged = (draft: Draft): boolean =>
  isReference(draft) ? draft.judge !== 'off' : isExternal(draft) && draft.judge === 'on';
const isRescued = (draft: Draft): boolean => isReference(draft) && draft.rescue === 'on';

const { harness } = runSpecSchema.shape;
const { source, granularity } = runSpecSchema.shape.plan.unwrap().shape;

/** Every option of a run spec but its task, in the groups that the form shows. */
export const groups: Record<string, Option[]> = {
  Agent: [
    { path: 'agent', label: 'Agent', unset: 'reference' },
    { path: 'model', label: 'Model', unset: 'provider/model', when: hasModel },
    {
      path: 'harness',
      label: 'Harness',
      choices: harness.unwrap().options,
      unset: 'monolithic',
      when: is('reference', ...cliNames),
    },
    { path: 'samples', label: 'Candidates to draw', kind: 'number', when: is('sample') },
    { path: 'agent.version', label: 'Version', unset: 'the tested one', when: isCli },
    {
      path: 'agent.folder',
      label: "Its folder's digest",
      hint: 'From: proctor agents add FOLDER',
      when: is('command'),
    },
    {
      path: 'agent.command',
      label: 'Command',
      kind: 'text',
      hint: 'Run by the shell in the working directory',
      when: is('command'),
    },
    { path: 'agent.args', label: 'Arguments', kind: 'lines', hint: 'One to a line', when: isCli },
    {
      path: 'agent.env',
      label: 'Variables',
      kind: 'variables',
      hint: 'Stored with the run, so no secrets',
      when: isExternal,
    },
    { path: 'agent.config', label: 'Configuration files', kind: 'files', hint: "In the CLI's own folder", when: isCli },
    { path: 'agent.name', label: 'The model that made it', when: is('prediction') },
    { path: 'patch', label: 'Patch', kind: 'text', when: is('prediction') },
  ],
  Plan: [
    { path: 'plan.source', label: 'Source', choices: source.unwrap().options, unset: 'agent', when: plans },
    {
      path: 'plan.granularity',
      label: 'Granularity',
      choices: granularity.unwrap().options,
      unset: 'medium',
      when: hasPlanner,
    },
    { path: 'plan.parallelism', label: 'Parallelism, from 0 to 1', kind: 'number', unset: '0.5', when: hasPlanner },
  ],
  Budget: [
    { path: 'budget.turns', label: 'Turns', kind: 'number', unset: '400 a session' },
    { path: 'budget.tokens', label: 'Tokens', kind: 'number', unset: 'no limit' },
    { path: 'budget.seconds', label: 'Working seconds', kind: 'number', unset: 'no limit' },
    { path: 'budget.usd', label: 'Dollars', kind: 'number', unset: 'no limit' },
  ],
  Supervision: [
    { path: 'judge', label: 'Judge', kind: 'switch', when: is('reference', ...cliNames, 'command') },
    { path: 'judge.every', label: 'Turns between checkpoints', kind: 'number', unset: '10', when: isJudged },
    { path: 'judge.model', label: "Judge's model", unset: "the agent's", when: isJudged },
    { path: 'lessons', label: 'Lessons', kind: 'switch', unset: 'on', when: isReference },
    { path: 'rescue', label: 'Rescue', kind: 'switch', unset: 'off', when: isReference },
    { path: 'rescue.turns', label: "Rescue's turns", kind: 'number', unset: '20', when: isRescued },
    { path: 'rescue.tokens', label: "Rescue's tokens", kind: 'number', unset: 'default', when: isRescued },
    { path: 'rescue.seconds', label: "Rescue's seconds", kind: 'number', unset: 'default', when: isRescued },
    { path: 'rescue.keepTurns', label: 'Latest turns that it sees', kind: 'number', unset: '4', when: isRescued },
    { path: 'compaction', label: 'Compaction', kind: 'order', when: is('reference', 'reviewer') },
  ],
  Sampling: [
    { path: 'sampling.temperature', label: 'Temperature', kind: 'number', unset: "the provider's", when: hasModel },
    { path: 'sampling.topP', label: 'Top P', kind: 'number', unset: "the provider's", when: hasModel },
    {
      path: 'sampling.maxOutputTokens',
      label: 'Most output tokens',
      kind: 'number',
      unset: "the provider's",
      when: hasModel,
    },
    {
      path: 'sampling.reasoningEffort',
      label: 'Reasoning effort',
      choices: samplingSchema.shape.reasoningEffort.unwrap().options,
      when: hasModel,
    },
    { path: 'seed', label: 'Seed', kind: 'number', unset: 'none' },
  ],
  'Prompt and files': [
    {
      path: 'systemPrompt.append',
      label: 'Add to the system prompt',
      kind: 'text',
      when: (draft) => hasPrompt(draft) && !draft['systemPrompt.replace'],
    },
    {
      path: 'systemPrompt.replace',
      label: 'Or replace it',
      kind: 'text',
      when: (draft) => hasPrompt(draft) && !draft['systemPrompt.append'],
    },
    {
      path: 'files',
      label: 'Files',
      kind: 'files',
      hint: 'Added to the starting state, such as AGENTS.md',
      when: ({ agent }) => agent !== 'sample',
    },
    {
      path: 'memory',
      label: 'Decision memory',
      choices: memorySchema.options,
      unset: 'none',
      hint: 'For a task that has a history',
    },
  ],
};
