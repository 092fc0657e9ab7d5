import { isInnerPath } from '../../core/file-tree.ts';
import { SandboxBrokenError } from '../sandbox/backend.ts';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { ReplyTooLargeError } from '../sandbox/channel.ts';
import { transferDeadlineMs } from '../sandbox/connection.ts';
import { parentOf } from '../sandbox/paths.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Locked, listScript, recordEnd } from './shell-scripts.ts';
import { SnapshotTooLargeError } from './too-large.ts';

export interface Scope {
  sandbox: Sandbox;
  workdir: string;
  ignore: readonly string[];
  isIgnored(path: ByteString): boolean;
}

export interface Listed {
  path: ByteString;
  kind: 'file' | 'folder' | 'link' | 'other';
  mode: number;
  size: number;
  /** Set when the entry has several hard links, and the same for each. */
  inode: string | undefined;
  /** Differs whenever the content does. Unset if the entry changed so lately that its next change might not show. */
  stamp: string | undefined;
}

/** What the sandbox printed: its time, and a record for each entry. */
export interface Records {
  now: number;
  texts: string[];
}

export interface Listing {
  /** Parents come before their children. */
  entries: Listed[];
  lockedFolders: Locked;
}

const listingBytes = 64 * 1024 * 1024;
const deepestLocks = 64;
const recordPattern = /^(\S)\S* ([0-7]{1,4}) (\d+) (\d+) (\d+:\d+) (\d+(?:\.\d+)?) (.*)$/s;
const kinds: Record<string, Listed['kind']> = { f: 'file', '-': 'file', d: 'folder', l: 'link' };

/** Lists a workspace. A locked folder shows what is in it only to a further listing that opens it. */
export async function listWorkspace(scope: Scope, first?: Records): Promise<Listing> {
  const lockedFolders = new Map<ByteString, number>();
  for (let depth = 0; depth < deepestLocks; depth++) {
    const records = first && depth === 0 ? first : await requestRecords(scope, lockedFolders);
    const entries = parseListing(records, scope.isIgnored);
    const locked = entries.filter(
      ({ kind, mode, path }) => kind === 'folder' && ~mode & 0o500 && !lockedFolders.has(path),
    );
    if (locked.length === 0) {
      for (const entry of entries) entry.mode = lockedFolders.get(entry.path) ?? entry.mode;
      return { entries, lockedFolders };
    }
    for (const { path, mode } of locked) lockedFolders.set(path, mode);
  }
  throw new SandboxBrokenError(`the workspace has unreadable folders nested more than ${deepestLocks} deep`);
}

export function requestRecords({ sandbox, workdir, ignore }: Scope, locked: Locked = new Map()): Promise<Records> {
  const script = listScript(workdir, ignore, locked);
  return sandbox
    .request({ script, maxBytes: listingBytes, deadlineMs: transferDeadlineMs })
    .then(recordsIn, (error) => {
      throw error instanceof ReplyTooLargeError ? new SnapshotTooLargeError('files') : error;
    });
}

export function recordsIn(output: Buffer): Records {
  const texts = output.toString('latin1').split(recordEnd).slice(0, -1);
  const [first, last] = [texts.shift(), texts.pop()].map((text) => recordPattern.exec(text ?? ''));
  if (!first?.[7]?.startsWith('/') || last?.[7] !== first[7]) throw garbled();
  return { now: Number(first[6]), texts };
}

/** The sandbox's tools may have been replaced, so only plain paths that form a tree are believed. */
export function parseListing({ now, texts }: Records, isIgnored: Scope['isIgnored']): Listed[] {
  const entries = new Map<ByteString, Listed>();
  for (const text of texts) {
    const entry = parseRecord(text, now);
    if (!entry) continue;
    const { path } = entry;
    const parent = parentOf(path);
    if ((parent !== '' && entries.get(parent)?.kind !== 'folder') || entries.has(path) || isIgnored(path)) continue;
    entries.set(path, entry);
  }
  return [...entries.values()];
}

/** Gives null for the working directory itself. */
export function parseRecord(text: string, now: number): Listed | null {
  const [, type = '', mode = '', size, links, inode, changed = '', name = ''] = recordPattern.exec(text) ?? [];
  if (name === '.') return null;
  const path = name.slice(2);
  if (!name.startsWith('./') || !isInnerPath(path)) throw garbled();
  const kind = kinds[type] ?? 'other';
  const tickSeconds = Number.isInteger(Number(changed)) ? 2 : 0.02;
  return {
    path,
    kind,
    mode: Number.parseInt(mode, 8),
    size: kind === 'folder' ? 0 : Number(size),
    inode: kind !== 'folder' && links !== '1' ? inode : undefined,
    stamp: Number(changed) < now - tickSeconds ? `${type} ${size} ${inode} ${changed}` : undefined,
  };
}

/** Quicker than parsing the record, and unchecked. */
export function pathOf(text: string): ByteString {
  return text.slice(text.indexOf(' ./') + 3);
}

function garbled(): Error {
  return new SandboxBrokenError("the sandbox's find command gave a garbled listing of the workspace");
}
