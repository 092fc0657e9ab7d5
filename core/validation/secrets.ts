import { createHash } from 'node:crypto';
import type { TreeEntry } from '../file-tree.ts';
import { isBoilerplate, looksLikeAnswers, looksLikeTest } from './file-names.ts';

/** A shorter file may equal another by chance, so it is looked for only if it is named as a test or as answers are. */
const shortestSecretBytes = 64;
const longestRespeltBytes = 1024 * 1024;

export type Role = 'solution' | 'grader' | 'test' | 'support';

/** A hidden file, by what lets a sandbox recognise a copy of it without being given one. */
export interface Secret {
  path: string;
  role: Role;
  spellings: { size: number; sha256: string; gitId: string }[];
}

/** Null for a file of the task that is not hidden. */
export function roleOf(path: string): Role | null {
  const [, folder, inner = ''] = /^(?:steps\/[^/]+\/)?(tests|solution)\/(.+)$/.exec(path) ?? [];
  if (!folder) return null;
  if (folder === 'solution') return 'solution';
  if (inner === 'test.sh') return 'grader';
  return looksLikeTest(inner) ? 'test' : 'support';
}

export function secretsOf(files: readonly TreeEntry[]): Secret[] {
  return files.flatMap((file) => {
    const { path } = file;
    const role = roleOf(path);
    if (!role || file.kind !== 'file' || isBoilerplate(path)) return [];
    const shortest = looksLikeTest(path) || looksLikeAnswers(path) ? 1 : shortestSecretBytes;
    if (file.content.length < shortest) return [];
    return { path, role, spellings: spellingsOf(Buffer.from(file.content)).map(fingerprintOf) };
  });
}

/** A copy of a text may have other line ends, or a byte-order mark. */
function spellingsOf(content: Buffer): Buffer[] {
  if (content.length > longestRespeltBytes || content.includes(0)) return [content];
  const original = content.toString('latin1');
  const plain = original.replace(/^\xef\xbb\xbf/, '').replaceAll('\r\n', '\n');
  const respelt = [plain, plain.replaceAll('\n', '\r\n')].flatMap((text) => [text, `\xef\xbb\xbf${text}`]);
  return [...new Set([original, ...respelt])].map((text) => Buffer.from(text, 'latin1'));
}

function fingerprintOf(content: Buffer): Secret['spellings'][number] {
  return {
    size: content.length,
    sha256: createHash('sha256').update(content).digest('hex'),
    gitId: createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex'),
  };
}
