import { parse as parseToml } from 'smol-toml';
import type { TreeEntry } from '../file-tree.ts';
import { globMatcher } from '../globs.ts';
import type { Change } from './change.ts';

/** Each gives what a file asks to have installed, so that a new version number or script does not count. */
const readers: [(path: string) => boolean, (text: string) => string[]][] = [
  [globMatcher(['package.json']), (text) => leaves(JSON.parse(text)).filter((leaf) => /^\w*dependencies /i.test(leaf))],
  [
    globMatcher(['package-lock.json']),
    (text) => leaves(JSON.parse(text)).filter((leaf) => /^packages \S*node_modules\/\S+ version /.test(leaf)),
  ],
  [
    globMatcher(['pyproject.toml']),
    (text) => leaves(parseToml(text)).filter((leaf) => /^(project|tool \w+( group \S+)?)? ?[\w-]*dependenc/.test(leaf)),
  ],
  [
    globMatcher(['*requirements*.txt', 'yarn.lock', 'pnpm-lock.yaml', 'poetry.lock', 'uv.lock', 'Pipfile.lock']),
    (text) => text.split('\n').flatMap((line) => line.replace(/(^|\s)#.*/, '').trim() || []),
  ],
];

/** The files in which a commit asks for a package, or a version of one, that its parent did not. */
export function changedDependencies(changes: readonly Change[]): string[] {
  return changes.flatMap(({ path, before, after }) => {
    const had = new Set(wantedBy(before));
    return wantedBy(after).some((wanted) => !had.has(wanted)) ? path : [];
  });
}

function wantedBy(entry: TreeEntry | null): string[] {
  if (entry?.kind !== 'file') return [];
  const [, read] = readers.find(([matches]) => matches(entry.path)) ?? [];
  try {
    return read?.(new TextDecoder().decode(entry.content)) ?? [];
  } catch {
    // Nothing can be installed from a file that does not parse.
    return [];
  }
}

/** Every value in a document, after the keys that lead to it. */
function leaves(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(leaves);
  if (typeof value !== 'object' || value === null) return [String(value)];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner).map((leaf) => `${key} ${leaf}`));
}
