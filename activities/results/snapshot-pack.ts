import { randomUUID } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { resultFiles } from '../../core/results/files.ts';
import { damaged } from '../../core/results/read-result.ts';
import { refuseSecret, type Secret } from '../../core/results/secrets.ts';
import { git, startGit } from '../snapshots/git.ts';
import { type PackFile, SnapshotStore } from '../snapshots/store.ts';

export interface Snapshots {
  snapshotsFolder: string;
  ids: readonly string[];
}

export interface Packs {
  /** The starting state, in the same bytes for every run that had it, so that it can be stored once. */
  start: Buffer;
  /** All that the later snapshots add to it. */
  snapshots: Buffer;
}

/** Two git packs, in place of the one that each turn left. The first of `ids` is the starting state. */
export function packSnapshots(
  { snapshotsFolder, ids }: Snapshots,
  stored: AsyncIterable<PackFile>,
  secrets: readonly Secret[],
): Promise<Packs> {
  return inRepository(snapshotsFolder, stored, async (folder) => {
    if (secrets.length > 0)
      refuseSecret(await findSecret(folder, ids, secrets), "a snapshot of the workspace or of a CLI's session");
    const pack = (revisions: string[], ...options: string[]): Promise<Buffer> =>
      git(
        folder,
        ['pack-objects', '--revs', '--stdout', '--quiet', '--delta-base-offset', ...options],
        lines(revisions),
      );
    const first = ids.slice(0, 1);
    return {
      start: await pack(first, '--no-reuse-object', '--threads=1', '--compression=6'),
      snapshots: await pack([...ids, ...first.map((id) => `^${id}`)]),
    };
  });
}

/** The packs and their indexes, once git has hashed every object and found all that the snapshots need. */
export function indexSnapshots({ snapshotsFolder, ids }: Snapshots, given: Packs): Promise<PackFile[]> {
  const refuse = (cause: string, error: unknown): never => {
    const isOurs = error instanceof UnavailableError || /No space left/.test(messageOf(error));
    throw isOurs ? error : damaged(`${cause} (${messageOf(error).split('\n')[0]})`);
  };
  const malformed = ids.find((id) => !/^[0-9a-f]{40}$/.test(id));
  if (malformed !== undefined) throw damaged(`${resultFiles.log}: ${quote(malformed)} is not the id of a snapshot`);
  return inRepository(snapshotsFolder, [], async (folder) => {
    for (const part of ['start', 'snapshots'] as const) {
      const { child, ended } = startGit(folder, ['index-pack', '--stdin']);
      child.stdout.resume();
      child.stdin.end(given[part]);
      const failure = await ended;
      if (failure) refuse(`${resultFiles[part]} is not a whole pack`, failure);
    }
    if (ids.length === 0) return [];

    const commits = lines(ids.map((id) => `${id}^{commit}`));
    await git(folder, ['rev-list', '--objects', '--quiet', '--stdin'], commits).catch((error) =>
      refuse(`${resultFiles.start} and ${resultFiles.snapshots} lack a snapshot`, error),
    );
    const changes = ['log', '--stdin', '--root', '-m', '--format=', '--name-only', '--no-renames', '-z'];
    const stray = (await git(folder, changes, commits)).toString().split('\0').find(leadsOut);
    if (stray) throw damaged(`a snapshot has the path ${quote(stray)}, which leads out of the workspace`);

    const packs = join(folder, 'objects/pack');
    const names = (await readdir(packs)).filter((name) => /\.(pack|idx)$/.test(name));
    return Promise.all(names.map(async (name) => ({ name, content: await readFile(join(packs, name)) })));
  });
}

/** Outside `files/`, each name of a path starts with one more character. */
function leadsOut(path: string): boolean {
  return (path.startsWith('files/') ? /\/\.{0,2}(\/|$)/ : /\/([^/]\.{0,2})?(\/|$)/).test(path);
}

async function findSecret(
  folder: string,
  ids: readonly string[],
  secrets: readonly Secret[],
): Promise<Secret | undefined> {
  const objects = await git(folder, ['rev-list', '--objects', '--no-object-names', '--stdin'], lines(ids));
  const overlap = Math.max(...secrets.map(({ value }) => Buffer.byteLength(value)));
  const { child, ended } = startGit(folder, ['cat-file', '--batch=', '--buffer']);
  child.stdin.end(objects);
  let window = Buffer.of();
  for await (const chunk of child.stdout) {
    window = Buffer.concat([window.subarray(-overlap), chunk]);
    const found = secrets.find(({ value }) => window.includes(value));
    if (found) return found;
  }
  const failure = await ended;
  if (failure) throw failure;
  return undefined;
}

async function inRepository<T>(
  snapshotsFolder: string,
  stored: AsyncIterable<PackFile> | Iterable<PackFile>,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = join(snapshotsFolder, `moving-${randomUUID()}`);
  try {
    await (await SnapshotStore.open(folder, stored)).close();
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}
