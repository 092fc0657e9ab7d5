import type { Flag } from '../../core/check.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import type { Task } from '../../core/tasks/task.ts';
import type { OpenRun } from '../open-run.ts';
import { type ByteString, toBytes, toText } from '../sandbox/byte-strings.ts';
import { ancestorsOf } from '../sandbox/paths.ts';
import { peekingLinks } from '../snapshots/peeking-links.ts';
import { changedPaths, withProtected } from '../snapshots/restore.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import type { Tree } from '../snapshots/tree.ts';
import { pathMatcher } from '../snapshots/workspace.ts';
import { withoutHooks } from './runner-hooks.ts';

const mostFlagsOfAKind = 20;
/** Running the tests leaves these behind, so they are no sign of tampering. */
const isCache = pathMatcher(['__pycache__', '.pytest_cache']);

/** A snapshot, by default the run's last, as it is graded, and what had to be undone in it. */
export async function defend(run: OpenRun, snapshot: string | undefined): Promise<{ tree: Tree; flags: Flag[] }> {
  const { task, status } = run;
  if (!status.snapshots) throw new Error('there is no snapshot to grade');
  const [store, hidden] = [await run.snapshots(), subtree(await run.taskFiles(), 'tests')];
  const graded = snapshot ?? status.snapshots.last;
  const [start, submitted] = [await store.readTree(status.snapshots.first), await store.readTree(graded)];
  const isReplaced = overlayMatcher(task, hidden);
  const flags: Flag[] = [];
  const raise = (kind: Flag['kind'], paths: ByteString[], detailOf: (path: ByteString) => string): void => {
    const offences = paths.filter((path) => !isReplaced(path));
    for (const path of offences.slice(0, mostFlagsOfAKind))
      flags.push({ kind, path: toText(path), detail: detailOf(path) });
    const more = offences.length - mostFlagsOfAKind;
    if (more > 0) flags.push({ kind, path: null, detail: `and ${more} more` });
  };
  const undoing = (path: ByteString): string => (start.has(path) ? 'put back' : 'removed');

  let tree = withProtected(submitted, start, pathMatcher(task.protected));
  const restored = changedPaths(tree, submitted).filter((path) => !isCache(path));
  raise('protected', restored, (path) => `${undoing(path)}, as the task protects it`);

  if (!task.keepHooks) {
    const { hooks, mended, ...rest } = await withoutHooks(store, tree, start, commandsOf(task, hidden));
    tree = rest.tree;
    raise(
      'hook',
      [...hooks.keys()],
      (path) => `${mended.has(path) ? 'put back in part' : undoing(path)}, as ${hooks.get(path)}`,
    );
    if (mended.size > 0) await store.addBlobs([...mended.values()]);
  }

  const links = await peekingLinksOf(store, tree, run.workdir);
  for (const path of links) tree.delete(path);
  const added = new Set(changedPaths(submitted, start));
  raise(
    'link',
    links.filter((path) => added.has(path)),
    () => 'removed, as it leads to where hidden files or reports are',
  );
  return { tree, flags };
}

/** What is at a hidden file's path never reaches a check, and an agent cannot know to keep away from it. */
function overlayMatcher(task: Task, hidden: readonly TreeEntry[]): (path: ByteString) => boolean {
  const overlay = task.hasOverlay ? subtree(hidden, 'workspace') : [];
  const paths = new Set(overlay.flatMap(({ kind, path }) => (kind === 'folder' ? [] : toBytes(path))));
  return (path) => [path, ...ancestorsOf(path)].some((each) => paths.has(each));
}

function commandsOf(task: Task, hidden: readonly TreeEntry[]): string {
  const scripts = hidden.flatMap((entry) =>
    entry.kind === 'file' && entry.path.endsWith('.sh') ? [entry.content] : [],
  );
  const commands = task.checks.flatMap((check) => ('run' in check ? check.run : []));
  return [...commands, ...scripts.map((script) => new TextDecoder().decode(script))].join('\n');
}

async function peekingLinksOf(store: SnapshotStore, tree: Tree, workdir: string): Promise<ByteString[]> {
  const links = [...tree].flatMap(([path, entry]) => (entry.kind === 'link' ? { path, blob: entry.blob } : []));
  const targets = links.length > 0 ? await store.readBlobs(links.map(({ blob }) => blob)) : [];
  const byPath = new Map(links.map(({ path }, index) => [path, targets[index]?.toString('latin1') ?? '']));
  return peekingLinks(byPath, toBytes(workdir));
}
