import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { countAgainstLimits } from '../activities/tasks/upload-limits.ts';
import { InputError } from '../core/errors.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { hashOf } from '../core/fingerprint.ts';
import { loadConfig } from '../infra/config.ts';
import { note } from './output.ts';

interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
}

/** A git repository, read with the user's own git and so with the user's own access. Nothing is checked out. */
export class Repository {
  private constructor(
    readonly url: string,
    private readonly folder: string,
    readonly isClone: boolean,
  ) {}

  /** A path is read where it is, from `base` if it is relative. Anything else is cloned once, into the cache. */
  static async open(url: string, base = '.'): Promise<Repository> {
    const isPath = !/^[^/]*:/.test(url);
    if (isPath && !existsSync(resolve(base, url))) throw new InputError(`${url}: there is no repository at this path`);
    if (isPath) return new Repository(resolve(base, url), resolve(base, url), false);

    // A task's URL has no credentials, and must still find the clone that was made with them.
    const plain = withoutCredentials(url);
    const clones = join(loadConfig().cache, 'repositories');
    const folder = join(clones, hashOf(plain).slice(0, 24));
    if (!existsSync(folder)) {
      note(`Cloning ${plain}. This happens once.`);
      await mkdir(clones, { recursive: true, mode: 0o700 });
      const partial = await mkdtemp(`${folder}-`);
      try {
        await git(clones, url, ['clone', '--bare', '--quiet', '--', url, partial]);
        await git(partial, url, ['remote', 'set-url', '--', 'origin', plain]);
        await rename(partial, folder).catch((error) => existsSync(folder) || Promise.reject(error));
      } finally {
        await rm(partial, { recursive: true, force: true });
      }
    }
    return new Repository(url, folder, true);
  }

  git(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    return git(this.folder, this.url, args, options);
  }

  /** The full id of a commit. A clone is first brought up to date, unless it has a commit of that very id. */
  async commit(revision: string): Promise<string> {
    const find = (): Promise<string | null> =>
      this.git(['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]).then(
        (id) => id.toString().trim(),
        () => null,
      );
    let id = this.isClone && !/^[0-9a-f]{7,}$/.test(revision) ? null : await find();
    for (const wanted of this.isClone ? ['+refs/heads/*:refs/heads/*', revision] : []) {
      id ??= await this.git(['fetch', '--quiet', '--', this.url, wanted]).then(find, find);
    }
    if (id) return id;
    await this.git(['rev-parse', '--git-dir']);
    throw new InputError(`${withoutCredentials(this.url)}: there is no commit "${revision}"`);
  }

  /** The files of a commit or a tree, byte for byte as git stores them. A submodule is an empty folder. */
  async files(tree: string, keep: (path: string) => boolean = () => true): Promise<TreeEntry[]> {
    const listing = (await this.git(['ls-tree', '-r', '-z', '--long', '--full-tree', tree])).toString();
    const records = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)]
      .map(([, mode = '', id = '', size, path = '']) => ({ mode, id, size: Number(size) || 0, path }))
      .filter(({ path }) => keep(path));
    const count = countAgainstLimits(withoutCredentials(this.url));
    for (const { size } of records) count(size);

    const input = records.flatMap(({ mode, id }) => (mode === '160000' ? [] : `${id}\n`)).join('');
    const output = await this.git(['cat-file', '--batch'], { input });
    let position = 0;
    return records.map(({ mode, size, path }): TreeEntry => {
      if (mode === '160000') return { kind: 'folder', path, mode: 0o755 };
      const start = output.indexOf('\n', position) + 1;
      const content = output.subarray(start, start + size);
      position = start + size + 1;
      if (mode === '120000') return { kind: 'link', path, target: content.toString() };
      return { kind: 'file', path, mode: mode === '100755' ? 0o755 : 0o644, content };
    });
  }
}

export function withoutCredentials(url: string): string {
  // Over SSH a user's name, such as git@, is part of the address. Over HTTP it may be a token.
  return url.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^([\w+]+:\/\/[^/:@]*):[^/]*@/, '$1@');
}

async function git(cwd: string, url: string, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const child = spawn('git', args, { cwd, env: { ...process.env, ...options.env } });
  child.stdin.on('error', () => {}).end(options.input);
  const [output, said, [status]] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
  if (status === 0) return output;
  const cause = said.trim().replace(/\w+:\/\/\S+/g, withoutCredentials);
  throw new InputError(`${withoutCredentials(url)}: git ${args[0]} failed: ${cause}`);
}
