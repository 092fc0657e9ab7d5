import { InputError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import type { Change } from '../../core/from-commit/change.ts';
import { shownCharacters } from '../../core/from-commit/instruction.ts';
import { Rejection } from '../../core/from-commit/rejection.ts';
import { clip } from '../../core/text.ts';
import type { Repository } from '../repository.ts';

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  message: string;
}

/** The commits that the revisions name, each once. A range such as v1..v2 gives its oldest first. */
export async function findCommits(repository: Repository, revisions: readonly string[]): Promise<Commit[]> {
  const ids = new Set<string>();
  for (const revision of revisions) {
    const [, from, to] = /^([^.].*?)\.\.(?!\.)(.*)$/.exec(revision) ?? [];
    if (from === undefined) {
      ids.add(await repository.commit(revision));
      continue;
    }
    const range = `${await repository.commit(from)}..${await repository.commit(to || 'HEAD')}`;
    const listed = (await repository.git(['rev-list', '--reverse', range, '--'])).toString().match(/\w+/g);
    if (!listed) throw new InputError(`the range "${revision}" holds no commit; write it as OLDER..NEWER`);
    for (const id of listed) ids.add(id);
  }

  const log = ['rev-list', '--no-walk=unsorted', '--encoding=UTF-8', '--format=%P%x00%s%x00%B%x00', '--stdin'];
  const text = (await repository.git(log, { input: `${[...ids].join('\n')}\n` })).toString();
  return [...text.matchAll(/commit (\w+)\n([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, id = '', parents = '', subject = '', message = '']) => ({
      id,
      parents: parents.match(/\w+/g) ?? [],
      subject,
      message,
    }),
  );
}

export function parentOf({ parents: [parent, second] }: Commit): string {
  if (second) throw new Rejection('merge', 'it is a merge; name the commits that it brought in');
  if (!parent) throw new Rejection('root', 'it is a root commit, or the last of a shallow clone, so it has no parent');
  return parent;
}

/** What differs between two commits, and every path that either has. */
export async function compare(
  repository: Repository,
  from: string,
  to: string,
): Promise<{ changes: Change[]; paths: string[] }> {
  const list = async (id: string): Promise<Map<string, string>> => {
    const listing = (await repository.git(['ls-tree', '-r', '-z', '--full-tree', id])).toString();
    return new Map([...listing.matchAll(/([^\t]+)\t([^\0]+)\0/g)].map(([, object = '', path = '']) => [path, object]));
  };
  const [was, is] = [await list(from), await list(to)];
  const paths = [...new Set([...was.keys(), ...is.keys()])].sort();
  const hasChanged = (path: string): boolean => was.get(path) !== is.get(path);

  const read = async (id: string): Promise<Map<string, TreeEntry>> =>
    new Map((await repository.files(id, hasChanged)).map((entry) => [entry.path, entry]));
  const [before, after] = [await read(from), await read(to)];
  const fileIdOf = (object = ''): string | undefined => /^100\d+ blob (\w+)$/.exec(object)?.[1];
  const origins = new Map([...was].map(([path, object]) => [fileIdOf(object), path]));
  origins.delete(undefined);
  const changes = paths.filter(hasChanged).map((path) => ({
    path,
    before: before.get(path) ?? null,
    after: after.get(path) ?? null,
    origin: origins.get(fileIdOf(is.get(path))),
  }));
  return { changes, paths };
}

/** As much of a diff as a model could be shown. */
export async function diffOf(repository: Repository, commit: Commit, changes: readonly Change[]): Promise<string> {
  const paths = changes.slice(0, 500).map(({ path }) => `:(top,literal)${path}`);
  const diff = await repository.git(['diff-tree', '-r', '-p', '-M', parentOf(commit), commit.id, '--', ...paths]);
  return clip(diff.toString(), shownCharacters);
}
