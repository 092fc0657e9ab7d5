import type { RunSpecInput } from '../../../core/run-spec.ts';
import { type Draft, groups, type Option } from './options.ts';

const options = Object.values(groups).flat();

/** An order in which no strategy is ticked, as opposed to one that was never touched. */
export const noStrategy = 'none';

/** The service checks it, and its refusals name the field. */
export function specOf(task: string, draft: Draft): RunSpecInput {
  const spec: Record<string, unknown> = { task };
  for (const option of options.filter(({ when }) => when?.(draft) ?? true)) {
    const typed = draft[option.path];
    if (!typed?.length) continue;
    const [key = '', inner] = option.path.split('.');
    const value = typeof typed === 'string' ? read(option, typed) : Object.fromEntries(typed);
    spec[key] = inner ? { ...(typeof spec[key] === 'object' && spec[key]), [inner]: value } : value;
  }
  if (draft.agent === 'prediction') spec.agent = `prediction:${draft['agent.name'] ?? ''}`;
  else if (typeof spec.agent === 'object' && draft.agent !== 'command')
    spec.agent = { name: draft.agent, ...spec.agent };
  return spec as RunSpecInput;
}

function read({ kind }: Option, typed: string): unknown {
  if (kind === 'number') return Number(typed);
  if (kind === 'switch') return typed === 'on';
  if (kind === 'lines') return typed.split('\n').filter(Boolean);
  if (kind === 'order') return typed === noStrategy ? [] : typed.split(' ');
  return kind === 'text' ? typed : typed.trim();
}

/** The form as it would be filled in for a spec. */
export function draftOf(spec: RunSpecInput): Draft {
  const typed = options.map((option) => {
    const value = option.path.split('.').reduce<unknown>((within, key) => Object(within)[key], spec);
    return [option.path, value === undefined ? undefined : write(option, value)];
  });
  const { agent = '' } = spec;
  const [, predictor] = /^prediction:(.*)/s.exec(String(agent)) ?? [];
  const name =
    typeof agent === 'string' ? (predictor ? 'prediction' : agent) : 'name' in agent ? agent.name : 'command';
  return { ...Object.fromEntries(typed), agent: name, 'agent.name': predictor };
}

function write({ kind }: Option, value: unknown): Draft[string] {
  if (kind === 'switch') return value ? 'on' : 'off';
  if (kind === 'files' || kind === 'variables') return Object.entries(value as Record<string, string>);
  if (!Array.isArray(value)) return String(value);
  return kind === 'lines' ? value.join('\n') : value.join(' ') || noStrategy;
}
