import { limits } from '../../core/limits.ts';
import { batchesOf } from '../sandbox/batches.ts';
import type { Scan } from './capture.ts';
import { type Listed, parseRecord, pathOf, type Records, type Scope } from './listing.ts';
import { readFiles } from './read-files.ts';
import type { SnapshotStore } from './store.ts';
import { contentOf, type Tree } from './tree.ts';

/**
 * Most turns change nothing, or only what files hold, and then a large workspace need not be gone through again. Gives
 * those files and brings `last` up to date, or gives null if it takes a whole scan.
 */
export async function scanEdits(
  scope: Scope,
  store: SnapshotStore,
  last: Scan,
  records: Records,
): Promise<Tree | null> {
  const edited = editedFiles(scope, last, records);
  const [batch = [], more] = batchesOf(edited ?? []);
  if (!edited || more) return null;

  const files = batch.length > 0 ? await readFiles(scope, batch, new Map()) : undefined;
  const tree: Tree = new Map();
  for (const { path, mode, stamp } of batch) {
    const [file, before] = [files?.get(path), last.readings.get(path)?.content];
    if (file?.kind !== 'file' || !before) return null;
    const content = contentOf(file.bytes);
    last.bytes += content.size - before.size;
    if (last.bytes > limits.snapshotBytes) return null;
    if (content.blob !== before.blob) await store.addBlobs([file.bytes]);
    last.readings.set(path, { kind: 'file', stamp, content });
    tree.set(path, { kind: 'file', mode, ...content });
  }
  last.records = records;
  return tree;
}

function editedFiles({ isIgnored }: Scope, last: Scan, { now, texts }: Records): Listed[] | null {
  if (last.records?.texts.length !== texts.length) return null;
  const edited: Listed[] = [];
  for (const [index, text] of texts.entries()) {
    const earlier = last.records.texts[index] ?? '';
    const reading = last.readings.get(pathOf(text));
    if (text === earlier && (!reading || reading.stamp !== undefined)) continue;
    const [before, entry] = [parseRecord(earlier, now), parseRecord(text, now)];
    if (!before && !entry) continue;
    if (!entry || before?.path !== entry.path || before.kind !== entry.kind || before.mode !== entry.mode) return null;
    if (entry.kind === 'folder' || isIgnored(entry.path)) continue;
    if (entry.kind !== 'file' || reading?.kind !== 'file' || before.inode || entry.inode) return null;
    edited.push(entry);
  }
  return edited;
}
