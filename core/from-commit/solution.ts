import { below, type TreeEntry } from '../file-tree.ts';
import type { Change } from './change.ts';
import { shellWord } from './shell.ts';

/** The files of solution/. They are whole copies and not a patch, since an image may have neither git nor patch. */
export function solutionOf(source: readonly Change[]): TreeEntry[] {
  const files = source.flatMap(({ after }) => (after?.kind === 'file' ? after : []));
  // A task may not hold a link that leads out of solution/, so the script makes them.
  const links = source.flatMap(({ after }) => (after?.kind === 'link' ? after : []));
  const word = (path: string): string => shellWord(`./${path}`);
  const emptied = new Set(source.flatMap(({ path, after }) => (after || !path.includes('/') ? [] : folderOf(path))));
  const lines = [
    '#!/bin/sh',
    'set -e',
    ...source.map(({ path }) => `rm -rf ${word(path)}`),
    ...[...emptied].map((folder) => `rmdir -p ${word(folder)} 2>/dev/null || true`),
    ...(files.length > 0 ? ['cp -R /solution/files/. .'] : []),
    ...links.map(
      ({ path, target }) => `mkdir -p ${word(folderOf(path))} && ln -s -- ${shellWord(target)} ${word(path)}`,
    ),
  ];
  const content = new TextEncoder().encode(`${lines.join('\n')}\n`);
  return [{ kind: 'file', path: 'solve.sh', mode: 0o755, content }, ...below('files', files)];
}

function folderOf(path: string): string {
  return path.split('/').slice(0, -1).join('/');
}
