import { stringify } from 'safe-stable-stringify';
import { type AgentSpec, agentName, folderOf } from '../agents/spec.ts';
import { hashOf } from '../fingerprint.ts';
import { quote } from '../parse.ts';
import { promptsInEffect } from '../prompts.ts';
import { shortHash } from '../render/figures.ts';
import type { ModelProvenance, RunDefinition } from '../run.ts';
import { runSpecSchema } from '../run-spec.ts';
import type { RunStatus } from '../run-status.ts';

/** All that could sway a run's result but for chance: each field's dotted name, and its value as it is shown. */
export interface Conditions {
  /** The name, by which versions of a task are matched. */
  task: string;
  fields: ReadonlyMap<string, string>;
}

export const unset = 'none';

export const modelFacts = ['baseUrl', 'wire', 'scripted', 'contextWindow', 'quantization', 'prices'] as const;
export const platformFacts = ['backend', 'network', 'limitsEnforced', 'harnessVersion', 'oracleVersion'] as const;

/** Options whose own settings mean nothing while they are off. */
const switches = ['plan', 'judge', 'rescue'];
const longestShown = 60;

type Field = [name: string, value: unknown];

/** With its status, they include what only running it showed: the image that was built, and the model that answered. */
export function conditionsOf(
  { task, spec, provenance, prompts }: Pick<RunDefinition, 'task' | 'spec' | 'provenance' | 'prompts'>,
  status?: Pick<RunStatus, 'prepared' | 'servedModel'>,
): Conditions {
  const { task: _task, seed: _seed, patch: _patch, agent, ...options } = spec;
  const { image, imageId } = status?.prepared ?? provenance;
  const { tools = [], ...texts } = promptsInEffect(spec, prompts) ?? {};
  const whereKnown = { image, 'image.id': imageId, servedModel: status?.servedModel };
  const fields: Field[] = [
    ...agentFields(agent),
    ...Object.entries(options).flatMap(optionFields),
    ...factsOf('', provenance),
    ...factsOf('judge.', provenance.judge),
    ...platformFacts.map((name): Field => [name, provenance[name]]),
    ...Object.entries(whereKnown).filter(([, value]) => value),
    ...Object.entries(texts).map(([name, text]): Field => [`prompts.${name}`, text]),
    ...tools.map((tool): Field => [`prompts.tools.${tool.name}`, tool]),
  ];
  const shown = fields.map(([name, value]) => [name, show(value)] as const);
  return { task: task.name, fields: new Map([...shown, ['task', shortHash(task.digest)]]) };
}

/** Undefined where the field does not apply or is not known, as a prompt that the run is never sent. */
export function valueIn({ fields }: Conditions, field: string): string | undefined {
  const [option = ''] = field.split('.');
  const isOff = option !== field && switches.includes(option) && !fields.has(option);
  return fields.get(field) ?? (Object.hasOwn(runSpecSchema.shape, option) && !isOff ? unset : undefined);
}

/** As in the fingerprint, an option that is off or empty is absent, so that runs from before it existed match. */
function optionFields([name, value]: Field): Field[] {
  if (value === undefined || value === false || (Array.isArray(value) && value.length === 0)) return [];
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[name, value]];
  const settings = Object.entries(value).flatMap(([key, inner]) => optionFields([`${name}.${key}`, inner]));
  return switches.includes(name) ? [[name, true], ...settings] : settings;
}

/** `agent` is the name alone, however the spec spells it, and the rest of its set-up lies below that. */
function agentFields(agent: AgentSpec): Field[] {
  const folder = folderOf(agent);
  const settings = typeof agent === 'string' ? {} : { ...agent, name: undefined, folder: folder && shortHash(folder) };
  return [['agent', agentName(agent)], ...optionFields(['agent', settings])];
}

function factsOf(prefix: string, model: ModelProvenance | null): Field[] {
  return model?.model ? modelFacts.map((name) => [`${prefix}${name}`, model[name]]) : [];
}

/** Different values never look the same: one that is too long to show ends in its hash. */
function show(value: unknown): string {
  if (value === null) return unset;
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  const text = stringify(value) ?? '';
  if (text.length <= longestShown) return text;
  const start = typeof value === 'string' ? quote(value, longestShown) : `${text.slice(0, longestShown)}…`;
  return `${start} (#${hashOf(value).slice(0, 8)})`;
}
