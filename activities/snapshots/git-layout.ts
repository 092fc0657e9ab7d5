/**
 * How a workspace lies in a git commit:
 *
 *     files/<path>               ordinary files and links, so that git can diff and merge them
 *     reserved/<path>            those whose names git refuses, such as everything in a `.git` folder
 *     manifest/<path>/<fact>     what git cannot say: folder=<mode>, mode=<mode> and group=<path in hex>
 *
 * Below `reserved` and `manifest`, each name of a path starts with `_`. The manifest holds only exceptions, and is
 * itself a tree, so a snapshot stores only the part of it that changed.
 */
import type { ByteString } from '../sandbox/byte-strings.ts';
import { ancestorsOf, parentOf } from '../sandbox/paths.ts';
import { type Content, contentOf, type Tree, usualFolder } from './tree.ts';

export interface GitFile extends Content {
  gitMode: string;
}
export type GitFiles = Map<ByteString, GitFile>;

export const ordinaryFolder = 'files/';

const gitModes = { plain: '100644', executable: '100755', link: '120000' } as const;
const fact: GitFile = { gitMode: gitModes.plain, ...contentOf(new Uint8Array()) };

export function toGitFiles(tree: Tree): GitFiles {
  const files: GitFiles = new Map();
  const occupied = new Set([...tree.keys()].map(parentOf));
  for (const [path, entry] of tree) {
    const note = (name: string, value: string): unknown =>
      files.set(`manifest/${escaped(path)}/${name}=${value}`, fact);
    if (entry.kind === 'folder') {
      if (entry.mode !== 0o755 || !occupied.has(path)) note('folder', entry.mode.toString(8));
      continue;
    }
    const isReserved = (entry.kind === 'link' ? /(^|\/)\.git(modules)?(\/|$)/i : /(^|\/)\.git(\/|$)/i).test(path);
    const gitMode = entry.kind === 'link' ? gitModes.link : entry.mode & 0o100 ? gitModes.executable : gitModes.plain;
    files.set(isReserved ? `reserved/${escaped(path)}` : ordinaryFolder + path, {
      gitMode,
      blob: entry.blob,
      size: entry.size,
    });
    if (entry.kind === 'link') continue;
    if (entry.mode !== 0o644 && entry.mode !== 0o755) note('mode', entry.mode.toString(8));
    if (entry.group !== undefined) note('group', Buffer.from(entry.group, 'latin1').toString('hex'));
  }
  return files;
}

export function toTree(files: GitFiles): Tree {
  const tree: Tree = new Map();
  const facts: ByteString[] = [];
  for (const [gitPath, { gitMode, ...content }] of files) {
    const rest = gitPath.slice(gitPath.indexOf('/') + 1);
    if (gitPath.startsWith('manifest/')) {
      facts.push(rest);
      continue;
    }
    const path = gitPath.startsWith(ordinaryFolder) ? rest : unescaped(rest);
    if (gitMode === gitModes.link) tree.set(path, { kind: 'link', ...content });
    else tree.set(path, { kind: 'file', mode: gitMode === gitModes.executable ? 0o755 : 0o644, ...content });
  }
  for (const factPath of facts) {
    const path = unescaped(parentOf(factPath));
    const [name, value = ''] = factPath.slice(factPath.lastIndexOf('/') + 1).split('=');
    const entry = tree.get(path);
    if (entry?.kind !== 'file') tree.set(path, { kind: 'folder', mode: Number.parseInt(value, 8) });
    else if (name === 'mode') entry.mode = Number.parseInt(value, 8);
    else entry.group = Buffer.from(value, 'hex').toString('latin1');
  }
  for (const folder of [...tree.keys()].flatMap(ancestorsOf)) if (!tree.has(folder)) tree.set(folder, usualFolder);
  return tree;
}

function escaped(path: ByteString): ByteString {
  return `_${path.replaceAll('/', '/_')}`;
}

function unescaped(path: ByteString): ByteString {
  return path.slice(1).replaceAll('/_', '/');
}
