import { z } from 'zod';
import { InputError } from '../errors.ts';
import { limits } from '../limits.ts';
import { parseInput, quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import { text } from '../tasks/task-fields.ts';
import { fromMap, placed, problemOfSplits, splitKeys } from './examples.ts';
import { withListedInputs } from './named-inputs.ts';
import { parseType, typeNames } from './types.ts';
import { keyOf, toJson, type Value } from './values.ts';

const typeSchema = z
  .string()
  .max(200)
  .refine((type) => parseType(type) !== null, `must be a type made of ${typeNames}`);

const argumentName = z.string().regex(/^[\p{XID_Start}_]\p{XID_Continue}{0,99}$/u, 'must be named as a variable is');

export const signatureKeys = {
  arguments: fromMap(
    z.record(argumentName, typeSchema).refine((names) => Object.keys(names).length > 0, 'must not be empty'),
  ),
  returns: typeSchema,
};

const idSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,79}$/u, 'must be up to 80 letters, digits, dots, dashes and underscores');

const inductionTaskSchema = z.strictObject({
  id: z.preprocess((id) => (typeof id === 'bigint' ? String(id) : id), idSchema),
  hint: z.preprocess((hint) => (hint === '' ? null : hint), text.max(4000).nullish()).optional(),
  ...signatureKeys,
  ...splitKeys,
  solution: text
    .refine((code) => Buffer.byteLength(code) <= limits.candidateBytes, 'is too long for a candidate')
    .nullish(),
});

/** A function that is to be found from examples of it. */
export type InductionTask = z.infer<typeof inductionTaskSchema>;

/** A task from any source, or why it is none. */
export type Proposal = { source: string } & ({ task: InductionTask } | { problem: string });

/** `make` may throw an `InputError`, whose lines begin with `source`. */
export function proposalOf(source: string, make: () => Value | object): Proposal {
  try {
    const task = parseInput(fromMap(inductionTaskSchema), withListedInputs(make(), source), source);
    const problem = problemOfTypes(task) ?? problemOfSplits(task) ?? problemOfOutputs(task);
    return problem ? { source, problem } : { source, task };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { source, problem: error.message.replaceAll(`${source}: `, '').replaceAll('\n', '; ') };
  }
}

function problemOfTypes(task: InductionTask): string | null {
  const types = Object.values(task.arguments);
  const misfit = (place: string, value: Value, type: string): string | null => {
    if (parseType(type)?.(value)) return null;
    const advice = /float/.test(type) ? '; a float is written with a point, as 2.0' : '';
    return `"${place}" is ${quote(toJson(value), 60)}, which is not of the type ${type}${advice}`;
  };
  for (const [place, { input, output }] of placed(task)) {
    if (input.length !== types.length)
      return `"${place}.input" must be a list of ${count(types.length, 'argument')}, and has ${input.length}`;
    const ofInput = input.map((value, at) => misfit(`${place}.input[${at}]`, value, types[at] ?? '')).find(Boolean);
    // A tool that sorts an object's keys changes the order of the arguments.
    if (ofInput && types.length > 1)
      return `${ofInput}; inputs are in the order of "arguments": ${Object.keys(task.arguments).join(', ')}, unless they are given by name`;
    const problem = ofInput ?? misfit(`${place}.output`, output, task.returns);
    if (problem) return problem;
  }
  return null;
}

function problemOfOutputs(task: InductionTask): string | null {
  const outputs = new Set(placed(task).map(([, { output }]) => keyOf(output)));
  return outputs.size > 1 ? null : 'every example has the same output, so a constant would pass';
}

/** A task that is there twice would count twice in every figure. */
export function withoutRepeats(proposals: readonly Proposal[]): Proposal[] {
  const seen = new Map<string, string>();
  return proposals.map((proposal) => {
    if (!('task' in proposal)) return proposal;
    const { source, task } = proposal;
    const examples = placed(task).map(([, { input, output }]) => keyOf([input, output]));
    // Some file systems do not tell names apart by case.
    const marks = { id: task.id.normalize().toLowerCase(), examples: examples.sort().join(), solution: task.solution };
    const keys = Object.entries(marks).flatMap(([what, mark]) => (mark ? { what, key: `${what} ${mark}` } : []));
    const repeated = keys.find(({ key }) => seen.has(key));
    if (repeated) return { source, problem: `it has the ${repeated.what} of ${seen.get(repeated.key)}` };
    for (const { key } of keys) seen.set(key, source);
    return proposal;
  });
}
