import { InputError } from '../errors.ts';
import { quote, suggest } from '../parse.ts';

/** A task as it was read, with each `input` that names its values made a list in the order of `arguments`. */
export function withListedInputs(task: unknown, source: string): unknown {
  const signature = task instanceof Map && task.get('arguments');
  if (!(task instanceof Map && signature instanceof Map)) return task;
  const names: string[] = [...signature.keys()];

  const listed = (example: unknown, place: string): unknown => {
    const input = example instanceof Map && example.get('input');
    if (!(example instanceof Map && input instanceof Map)) return example;
    const unknown = [...input.keys()].find((name) => !names.includes(name));
    const missing = names.find((name) => !input.has(name));
    if (unknown !== undefined)
      throw new InputError(
        `${source}: "${place}.input" has ${quote(unknown)}, which is no argument; ${suggest(unknown, names)}`,
      );
    if (missing !== undefined) throw new InputError(`${source}: "${place}.input" lacks the argument ${quote(missing)}`);
    return new Map(example).set(
      'input',
      names.map((name) => input.get(name)),
    );
  };
  const result = new Map(task);
  for (const split of ['train', 'held_out']) {
    const examples = task.get(split);
    if (Array.isArray(examples))
      result.set(
        split,
        examples.map((example, at) => listed(example, `${split}[${at}]`)),
      );
  }
  return result;
}
