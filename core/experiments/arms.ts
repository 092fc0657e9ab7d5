import { takesModel } from '../agents/spec.ts';
import { limits } from '../limits.ts';
import { quote, suggest } from '../parse.ts';
import { isPlanned } from '../run-spec.ts';
import type { ArmSpec, ExperimentSpec } from './spec.ts';
import { declaredArms, refuse } from './templates.ts';

export interface Arm {
  name: string;
  spec: ArmSpec;
}

/** Each arm laid over the defaults, with the baseline first. */
export function armsOf(spec: ExperimentSpec): Arm[] {
  const arms = declaredArms(spec).map(([name, own]) => ({ name, spec: layOver(spec.defaults ?? {}, own) }));
  if (arms.length > limits.experimentArms)
    refuse('arms', `there are ${arms.length}; the most is ${limits.experimentArms}`);
  if (spec.defaults?.plan && arms.every((arm) => !arm.spec.plan))
    refuse('defaults.plan', 'no arm makes one; set harness to orchestrated or parallel');
  const baseline = baselineOf(arms, spec);
  return withOneJudge([baseline, ...arms.filter((arm) => arm !== baseline)]);
}

function baselineOf(arms: readonly Arm[], { baseline, arms: given }: ExperimentSpec): Arm {
  const names = arms.map(({ name }) => name);
  // An object puts such keys first, whatever order they were written in.
  if (baseline === undefined && given && names.length > 1 && names.some((name) => /^\d+$/.test(name)))
    refuse('baseline', 'name it, because arms that are named by numbers do not keep their order');
  const name = baseline ?? names[0] ?? '';
  return (
    arms.find((arm) => arm.name === name) ?? refuse('baseline', `no arm is ${quote(name)}; ${suggest(name, names)}`)
  );
}

function layOver(defaults: ArmSpec, own: ArmSpec): ArmSpec {
  const { agent, budget, files, memory, plan: _, rescue, lessons, compaction, samples, ...ofModel } = defaults;
  const chosen = own.agent ?? agent ?? 'reference';
  // So that `solution` can stand beside arms whose model is a default, and a CLI beside the reference agent.
  const base: ArmSpec = {
    ...{ agent, budget, files, memory },
    ...(takesModel(chosen) && ofModel),
    ...(chosen === 'reference' && { rescue, lessons, compaction }),
    ...(chosen === 'sample' && { samples }),
  };
  // Likewise a harness that makes no plan, beside those that do.
  if (isPlanned({ harness: own.harness ?? base.harness ?? 'monolithic' })) base.plan = defaults.plan;
  const merged = (['budget', 'sampling', 'plan', 'files', 'judge', 'rescue'] as const).flatMap((key) => {
    const [under, over] = [base[key], own[key]];
    return typeof under === 'object' && over ? [[key, { ...under, ...(over === true ? {} : over) }]] : [];
  });
  const entries = Object.entries({ ...base, ...own, ...Object.fromEntries(merged) });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** A judge is each run's own model by default, which would give a better model a better judge as well. */
function withOneJudge(arms: readonly Arm[]): Arm[] {
  const optionsOf = ({ judge }: ArmSpec): { model?: string } => (typeof judge === 'object' ? judge : {});
  const [model] = arms.flatMap(({ spec }) => optionsOf(spec).model ?? spec.model ?? []);
  return arms.map(({ name, spec }) => {
    const hasJudge = spec.model !== undefined && (spec.judge ?? (spec.agent ?? 'reference') === 'reference');
    return { name, spec: hasJudge ? { ...spec, judge: { model, ...optionsOf(spec) } } : spec };
  });
}
