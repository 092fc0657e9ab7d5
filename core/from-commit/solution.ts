import { below, type TreeEntry } from '../file-tree.ts';
import { shellWord } from '../shell.ts';
import { textFile } from '../text-files.ts';
import type { Change } from './change.ts';

/**
 * The files of solution/. They are whole copies and not a patch, since an image may have neither git nor patch. Two
 * things are left to the script: a link, which may not lead out of solution/, and a file that was only moved or copied,
 * which would be a hidden file that the agent can read.
 */
export function solutionOf(source: readonly Change[]): TreeEntry[] {
  const files = source.flatMap(({ after, origin }) => (after?.kind === 'file' && !origin ? after : []));
  const moved = source.flatMap(({ after, origin }) => (after?.kind === 'file' && origin ? { ...after, origin } : []));
  const links = source.flatMap(({ after }) => (after?.kind === 'link' ? after : []));
  const emptied = new Set(source.flatMap(({ path, after }) => (!after && folderOf(path)) || []));
  const making = (path: string, command: string): string =>
    `mkdir -p ${word(folderOf(path))} && ${command} ${word(path)}`;

  const lines = [
    '#!/bin/sh',
    'set -e',
    ...(moved.length > 0 ? ['aside=$(mktemp -d)'] : []),
    ...moved.map(({ origin }, index) => `cp ${word(origin)} "$aside/${index}"`),
    ...source.map(({ path }) => `rm -rf ${word(path)}`),
    ...[...emptied].map((folder) => `rmdir -p ${word(folder)} 2>/dev/null || true`),
    ...(files.length > 0 ? ['cp -R /solution/files/. .'] : []),
    ...moved.flatMap(({ path, mode }, index) => [
      making(path, `mv "$aside/${index}"`),
      `chmod ${mode.toString(8)} ${word(path)}`,
    ]),
    ...links.map(({ path, target }) => making(path, `ln -s -- ${shellWord(target)}`)),
  ];
  return [textFile('solve.sh', `${lines.join('\n')}\n`, 0o755), ...below('files', files)];
}

function word(path: string): string {
  return shellWord(`./${path}`);
}

function folderOf(path: string): string {
  return path.split('/').slice(0, -1).join('/');
}
