import { createHash } from 'node:crypto';
import { NotFoundError } from '../core/errors.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { readBlobs, saveBlobs, storedNames } from './blobs.ts';
import type { Database } from './database.ts';

/** A manifest names each file's content by its hash, so that tasks from one repository share their files, as do versions of an agent. */
type Listed = Exclude<TreeEntry, { kind: 'file' }> | { kind: 'file'; path: string; mode: number; hash: string };

const contentsOwner = 'contents';
const namesPerQuery = 256;

export async function saveFolder(tx: Database, owner: string, files: readonly TreeEntry[]): Promise<void> {
  const contents = new Map<string, Uint8Array>();
  const manifest = files.map((entry): Listed => {
    if (entry.kind !== 'file') return entry;
    const { content, ...rest } = entry;
    const hash = createHash('sha256').update(content).digest('hex');
    contents.set(hash, content);
    return { ...rest, hash };
  });
  // In one order, so that two uploads that share files cannot deadlock.
  for (const names of batchesOf([...contents.keys()].sort())) {
    const stored = await storedNames(tx, contentsOwner, names);
    const unstored = names.filter((name) => !stored.has(name));
    await saveBlobs(
      tx,
      contentsOwner,
      unstored.map((name) => ({ name, content: Buffer.from(contents.get(name) ?? []) })),
    );
  }
  await saveBlobs(tx, owner, [{ name: 'manifest', content: Buffer.from(JSON.stringify(manifest)) }]);
}

/** Sorted, parents first, with every parent present. */
export async function getFolder(db: Database, owner: string): Promise<TreeEntry[]> {
  const missing = (): never => {
    throw new NotFoundError(`the files of ${owner} are not in the database`);
  };
  const { value: stored } = await readBlobs(db, owner).next();
  const manifest: Listed[] = JSON.parse(stored?.content.toString() ?? missing());
  const contents = new Map<string, Buffer>();
  for (const names of batchesOf([...new Set(manifest.flatMap((entry) => (entry.kind === 'file' ? entry.hash : [])))])) {
    for await (const { name, content } of readBlobs(db, contentsOwner, names)) contents.set(name, content);
  }
  return manifest.map((entry) => {
    if (entry.kind !== 'file') return entry;
    const { hash, ...rest } = entry;
    return { ...rest, content: contents.get(hash) ?? missing() };
  });
}

function* batchesOf(names: readonly string[]): Generator<string[]> {
  for (let start = 0; start < names.length; start += namesPerQuery) yield names.slice(start, start + namesPerQuery);
}
