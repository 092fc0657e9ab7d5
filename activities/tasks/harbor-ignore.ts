import { posix } from 'node:path';
import ignore from 'ignore';
import type { TreeEntry } from '../../core/file-tree.ts';
import { ancestorsOf } from '../sandbox/paths.ts';

const rulesFile = /^(steps\/[^/]+\/)?(tests|solution)\/(.+\/)?\.harborignore$/;

/** As in Harbor, a `.harborignore` in tests/ or solution/ leaves files out by git's rules, the nearest file winning. */
export function withoutIgnored(entries: readonly TreeEntry[]): TreeEntry[] {
  const rules = new Map(
    entries.flatMap((entry) =>
      entry.kind === 'file' && rulesFile.test(entry.path)
        ? [
            [
              posix.dirname(entry.path),
              ignore({ ignorecase: false }).add(new TextDecoder().decode(entry.content)),
            ] as const,
          ]
        : [],
    ),
  );
  const isIgnored = (path: string, slash: string): boolean =>
    ancestorsOf(path)
      .map((folder) => rules.get(folder)?.test(path.slice(folder.length + 1) + slash))
      .findLast((result) => result?.ignored || result?.unignored)?.ignored ?? false;
  const isLeftOut = ({ kind, path }: TreeEntry): boolean =>
    rulesFile.test(path) ||
    isIgnored(path, kind === 'folder' ? '/' : '') ||
    ancestorsOf(path).some((folder) => isIgnored(folder, '/'));
  return entries.filter((entry) => rules.size === 0 || !isLeftOut(entry));
}
