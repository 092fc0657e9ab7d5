import { globMatcher } from '../globs.ts';
import type { History } from './history.ts';

/** Tells the paths that a task is about from the other `known` ones. Null if nothing says, and then it is about all. */
export function scopeOf({ paths }: History, instruction: string, known: string[]): ((path: string) => boolean) | null {
  if (paths?.length) return globMatcher(paths);
  // Such a path would not be one word.
  const odd = known.filter((path) => /[\s()[\]]/.test(path) && instruction.includes(path));
  const rest = odd.reduce((text, path) => text.replaceAll(path, ' '), instruction);
  const words = (rest.match(/[^\s`'"‘’“”(),;:<>[\]{}*|#–—…]+/g) ?? []).map((word) =>
    word.replace(/^\.\/|[.!?]+$/g, ''),
  );
  const named = new Set([...odd, ...[...new Set(words)].flatMap((word) => namedBy(word, known))]);
  return named.size > 0 ? (path) => named.has(path) : null;
}

/** A word names a file, or else a folder or the end of a file's path. Plain `test` or `src` is only a word. */
function namedBy(word: string, known: string[]): string[] {
  if (known.includes(word)) return [word];
  if (!/[./]/.test(word)) return [];
  return known.filter((path) => path.startsWith(word.replace(/\/?$/, '/')) || path.endsWith(`/${word}`));
}
