import { agentName } from '../agents/spec.ts';
import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';
import { runSpecSchema } from '../run-spec.ts';
import type { ArmSpec, ExperimentSpec, Template } from './spec.ts';

type NamedArm = readonly [name: string, spec: ArmSpec];

/** The one field in which a template's arms differ, and the key that lists its values. */
const templates = {
  harness_effect: { field: 'harness', list: null },
  model_ab: { field: 'model', list: 'models' },
  agent_ab: { field: 'agent', list: 'agents' },
} as const satisfies Record<Template, { field: keyof ArmSpec; list: keyof ExperimentSpec | null }>;

/** The arms as the experiment gives them, or as its template makes them. */
export function declaredArms(spec: ExperimentSpec): NamedArm[] {
  const { template } = spec;
  const given = spec.arms && Object.entries(spec.arms).map(([name, arm]): NamedArm => [name, arm ?? {}]);
  for (const [owner, { list }] of Object.entries(templates)) {
    if (list && spec[list] && (owner !== template || given))
      refuse(list, `this makes the arms of the template ${owner}; name that template, and give no "arms"`);
  }
  if (!template) return given?.length ? given : refuse('arms', 'give at least one, or name a template');

  const { field, list } = templates[template];
  const values = list ? (spec[list] ?? []) : runSpecSchema.shape.harness.unwrap().options;
  const arms =
    given ??
    values.map((value): NamedArm => [typeof value === 'string' ? value : agentName(value), { [field]: value }]);
  if (new Set(arms.map(([name]) => name)).size < Math.max(2, arms.length))
    refuse(
      given || !list ? 'arms' : list,
      `${template} needs two or more, each of them once${list === 'agents' && !given ? '; to compare set-ups of one agent, name them under "arms"' : ''}`,
    );
  for (const [name, arm] of arms) {
    const other = Object.keys(arm).find((key) => key !== field);
    if (other) refuse(`arm ${quote(name)}`, `${template} varies only the ${field}; move "${other}" to "defaults"`);
  }
  return arms;
}

export function refuse(field: string, cause: string): never {
  throw new InputError(`experiment: ${field}: ${cause}`);
}
