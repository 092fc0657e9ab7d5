import { InputError } from '../errors.ts';
import { isObject, parseJson } from '../json.ts';
import { readValue } from './examples.ts';
import { type Proposal, proposalOf, withoutRepeats } from './induction-task.ts';

/** The tasks of JSON Lines, of a JSON list, or of a file that is one task. */
export function parseTaskList(text: string, file: string): Proposal[] {
  const lines = text
    .split(/\r\n?|\n/)
    .flatMap((line, at) => (line.trim() ? { line, source: `${file}, line ${at + 1}` } : []));
  if (lines.length === 0) throw new InputError(`${file}: there are no tasks in this file`);
  // Any line may be broken, the first too, and is then refused by itself.
  const isJsonLines =
    !text.trimStart().startsWith('[') &&
    lines.some(({ line }) => isObject(parseJson(line)) && line.includes('"arguments"'));
  if (lines.length > 1 && isJsonLines)
    return withoutRepeats(lines.map(({ line, source }) => proposalOf(source, () => readValue(line, source))));
  const whole = readValue(text, file);
  if (!Array.isArray(whole)) return [proposalOf(file, () => whole)];
  return withoutRepeats(whole.map((task, at) => proposalOf(`${file}, task ${at + 1}`, () => task)));
}
