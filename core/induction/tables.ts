import type { Example } from './examples.ts';
import { keyOf, toPython, type Value } from './values.ts';

/** Less than this is in any program by chance. */
const tellingCharacters = 5;

/**
 * Whether a program's literals, in the order of its source, spell out most of the training examples. Only words are
 * compared, so a table is found whether it is made of lists, tuples, branches or keys that are text.
 */
export function holdsTable(literals: string, train: readonly Example[]): boolean {
  const all = ` ${wordsOf(literals)} `;
  const has = (words: string, least: number): boolean => words.length >= least && all.includes(` ${words} `);
  const outputs = train.map(({ output }) => keyOf(output));
  const held = train.filter(({ input, output }) => {
    const [asked, answered] = [spelt(input), spelt(output)];
    // An output that several examples share is a label, which an honest program has to name.
    const isOwn = outputs.indexOf(keyOf(output)) === outputs.lastIndexOf(keyOf(output));
    return (
      (asked !== '' && answered !== '' && has(`${asked} ${answered}`, 0)) ||
      has(asked, tellingCharacters) ||
      (isOwn && has(answered, tellingCharacters))
    );
  });
  return held.length > Math.max(1, train.length / 2);
}

function spelt(value: Value): string {
  return wordsOf(toPython(value));
}

function wordsOf(text: string): string {
  return (text.match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}
