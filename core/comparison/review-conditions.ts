import { InputError } from '../errors.ts';
import { quote, suggest } from '../parse.ts';
import { runSpecSchema } from '../run-spec.ts';
import { type Conditions, modelFacts, platformFacts } from './conditions.ts';
import { describeDifference, describeMixture, differencesBetween, mixturesIn } from './differences.ts';
import { type Side, sides } from './plan-matching.ts';
import type { Review } from './request.ts';

const alwaysKnown = [
  ...Object.keys(runSpecSchema.shape),
  ...modelFacts,
  ...platformFacts,
  ...['image', 'servedModel', 'prompts', 'budget.turns', 'budget.tokens', 'budget.seconds', 'budget.usd'],
  ...['version', 'args', 'config', 'env', 'command', 'folder'].map((setting) => `agent.${setting}`),
];

/** Objects to each difference, between the sets or within one, that `vary` does not name. */
export function reviewConditions(sets: Record<Side, readonly Conditions[]>, vary: readonly string[]): Review {
  refuseUnknown(vary, [...sets.baseline, ...sets.candidate]);
  const found = [
    ...differencesBetween(sets.baseline, sets.candidate).map((one) => ({ ...one, text: describeDifference(one) })),
    ...sides.flatMap((side) =>
      mixturesIn(sets[side]).map((one) => ({ ...one, text: `within the ${side}, ${describeMixture(one)}` })),
    ),
  ].sort((a, b) => Number(covers('budget', b.field)) - Number(covers('budget', a.field)));

  const review: Review = { objections: [], warnings: [] };
  for (const { field, follows, text } of found) {
    if (vary.some((name) => [field, ...follows].some((one) => covers(name, one)))) {
      review.warnings.push(`Allowed to differ: ${text}.`);
    } else if (follows.length === 0) {
      const remedy = `if that is meant, add --vary ${asArgument(field)} ("vary": [${quote(field)}])`;
      review.objections.push({ problem: text, remedy });
    }
  }
  const idle = vary.filter((name) => !found.some(({ field }) => covers(name, field)));
  review.warnings.push(...idle.map((name) => `${quote(name)} was allowed to differ, and does not.`));
  return review;
}

/** `budget` covers `budget.seconds`. */
function covers(name: string, field: string): boolean {
  return field === name || field.startsWith(`${name}.`);
}

function refuseUnknown(vary: readonly string[], runs: readonly Conditions[]): void {
  const known = [...new Set([...alwaysKnown, ...runs.flatMap(({ fields }) => [...fields.keys()])])];
  const unknown = vary.find((name) => !known.some((field) => covers(name, field)));
  if (unknown === undefined) return;
  const choices = known.filter((field) => !field.startsWith('prompts.'));
  throw new InputError(`vary: these runs have no field ${quote(unknown)}; ${suggest(unknown, choices)}`);
}

/** A file's path is part of its field's name, and may hold anything that a shell would act on. */
function asArgument(field: string): string {
  return /^[\w./-]+$/.test(field) ? field : `'${field.replaceAll("'", "'\\''")}'`;
}
