import { type Baseline, hookAt, isInOwnEnvironment, isInstalled } from '../../core/runner-hooks/hook-paths.ts';
import { type SharedFile, sharedFileAt } from '../../core/runner-hooks/shared-files.ts';
import { batchesOf } from '../sandbox/batches.ts';
import type { ByteString } from '../sandbox/byte-strings.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import { changedPaths, withProtected } from '../snapshots/restore.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import { contentOf, type Tree } from '../snapshots/tree.ts';

const examinedBytes = 1024 * 1024;
const bytecodeFolder = /^(.*?\/)??__pycache__(?=\/|$)/s;
/** The second word of a .pyc file that Python does not compare with its source. */
const neverChecked = Buffer.from([1, 0, 0, 0]);

export interface Unhooked {
  tree: Tree;
  /** What each hook is, by its path. */
  hooks: Map<ByteString, string>;
  /** The new contents of files that were put back only in part. The store does not have these yet. */
  mended: Map<ByteString, Buffer>;
}

type Blobs = Pick<SnapshotStore, 'readBlobs'>;

/** `submitted`, with whatever a test runner would load by itself as it is in `start`. */
export async function withoutHooks(store: Blobs, submitted: Tree, start: Tree, commands: string): Promise<Unhooked> {
  const manifest = (await textsOf(store, start, ['package.json'])).get('package.json') ?? '';
  const baseline: Baseline = { commands, manifest, has: (path) => start.has(path) };
  const hooks = new Map<ByteString, string>();
  const mended = new Map<ByteString, Buffer>();
  const caches = new Set<ByteString>();
  const bytecode: ByteString[] = [];
  const sharedFiles = new Map<ByteString, SharedFile>();

  for (const path of changedPaths(submitted, start)) {
    if (/(^|\/)\.git\//.test(path) || isInOwnEnvironment(path, baseline) || wentWithItsFolder(path, submitted))
      continue;
    const cache = bytecodeFolder.exec(path)?.[0];
    if (cache) {
      caches.add(cache);
      if (!isInstalled(path)) bytecode.push(path);
      continue;
    }
    const hook = hookAt(path, submitted.get(path)?.kind === 'link', baseline);
    if (hook) hooks.set(hook.root, hook.what);
    const shared = hook ? null : sharedFileAt(path);
    if (shared) sharedFiles.set(path, shared);
  }

  const paths = [...sharedFiles.keys()];
  const [texts, originals] = [await textsOf(store, submitted, paths), await textsOf(store, start, paths)];
  for (const [path, shared] of sharedFiles) {
    const [text = null, original = null] = [texts.get(path), originals.get(path)];
    const isModelWeights = path.endsWith('.pth') && text === null && !isInstalled(path);
    const safe = text === null || original === null ? null : shared.mend(text, original, baseline);
    if (isModelWeights || (safe !== null && safe === text)) continue;
    hooks.set(path, shared.what);
    if (safe && text && safe.trim() !== original?.trim()) mended.set(path, Buffer.from(safe));
  }

  // Running a test leaves bytecode, so that is only dropped, unless it is of the kind that overrides its source.
  for await (const [path, content] of smallFiles(store, submitted, bytecode)) {
    if (content.subarray(4, 8).equals(neverChecked)) hooks.set(path, 'Python would run it in place of its source');
  }
  const isUndone = (path: ByteString): boolean => hooks.has(path) || caches.has(path);
  const tree = withProtected(submitted, start, (path) => isUndone(path) || ancestorsOf(path).some(isUndone));
  for (const [path, content] of mended) tree.set(path, { kind: 'file', mode: 0o644, ...contentOf(content) });
  return { tree, hooks, mended };
}

/** Removing or moving a whole folder is honest work. Putting a link in its place brings other files to its paths. */
function wentWithItsFolder(path: ByteString, submitted: Tree): boolean {
  const folders = ancestorsOf(path).map((folder) => submitted.get(folder)?.kind);
  return folders.some((kind) => kind !== 'folder') && !folders.includes('link');
}

/** Empty for a path with nothing at it. What cannot be examined, such as a link, is left out. */
async function textsOf(store: Blobs, tree: Tree, paths: readonly ByteString[]): Promise<Map<ByteString, string>> {
  const texts = new Map(paths.filter((path) => !tree.has(path)).map((path) => [path, '']));
  for await (const [path, content] of smallFiles(store, tree, paths))
    texts.set(path, new TextDecoder().decode(content));
  return texts;
}

async function* smallFiles(
  store: Blobs,
  tree: Tree,
  paths: readonly ByteString[],
): AsyncGenerator<[ByteString, Buffer]> {
  const files = paths.flatMap((path) => {
    const entry = tree.get(path);
    return entry?.kind === 'file' && entry.size <= examinedBytes ? { path, ...entry } : [];
  });
  for (const batch of batchesOf(files)) {
    const contents = await store.readBlobs(batch.map(({ blob }) => blob));
    for (const [index, { path }] of batch.entries()) yield [path, contents[index] as Buffer];
  }
}
