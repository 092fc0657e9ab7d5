import { execFile } from 'node:child_process';
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Tool, Toolkit } from '../activities/agents/external/toolkit.ts';
import { packageRoot } from '../activities/package-root.ts';
import type { Platform } from '../core/agents/platform.ts';
import { InputError, messageOf, UnavailableError } from '../core/errors.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { hashOf } from '../core/fingerprint.ts';
import { dig, parseJson, stringOf } from '../core/json.ts';
import { createFolderOnce } from './embedded/create-folder-once.ts';

const execute = promisify(execFile);
const installMs = 20 * 60_000;

export class CachedToolkit implements Toolkit {
  private readonly awaited = new Map<string, Promise<void>>();

  constructor(
    private readonly cache: string,
    private readonly progress: (line: string) => void,
  ) {}

  npmPackage(specifier: string, platform: Platform): Promise<Tool> {
    return this.once(hashOf([specifier, platform]), (folder) => {
      this.progress(`Installing ${specifier} from npm; this happens once`);
      return install(specifier, platform, folder);
    });
  }

  async relay(): Promise<Tool> {
    const content = await readFile(join(packageRoot, 'dist/relay.js'));
    return this.files(hashOf(content.toString()), async () => [
      { kind: 'file', path: 'relay.mjs', mode: 0o644, content },
    ]);
  }

  files(key: string, read: () => Promise<readonly TreeEntry[]>): Promise<Tool> {
    return this.once(key, async (folder) => {
      const entries = await read();
      for (const entry of entries) {
        const path = join(folder, entry.path);
        await mkdir(entry.kind === 'folder' ? path : dirname(path), { recursive: true });
        if (entry.kind === 'file') await writeFile(path, entry.content, { mode: entry.mode & 0o755 });
      }
      // Last, so that nothing is written through one.
      for (const entry of entries) if (entry.kind === 'link') await symlink(entry.target, join(folder, entry.path));
    });
  }

  private async once(key: string, fill: (folder: string) => Promise<void>): Promise<Tool> {
    const folder = join(this.cache, 'agents', key.slice(0, 32));
    const create = async (draft: string): Promise<void> => {
      await mkdir(draft);
      await fill(draft);
      await execute('chmod', ['-R', 'u+w,a+rX', draft]);
    };
    const made = this.awaited.get(key) ?? createFolderOnce(folder, create).finally(() => this.awaited.delete(key));
    this.awaited.set(key, made);
    await made;
    return { folder, key };
  }
}

/** No script of the package runs on the worker. `--force` is what lets npm install another platform's. */
async function install(specifier: string, { cpu, libc }: Platform, folder: string): Promise<void> {
  const platform = ['--os=linux', `--cpu=${cpu}`, `--libc=${libc}`, '--force'];
  const quietly = ['--no-audit', '--no-fund', '--no-update-notifier', '--json'];
  const args = [
    'install',
    '--prefix',
    folder,
    '--ignore-scripts',
    '--omit=dev',
    '--no-bin-links',
    ...platform,
    ...quietly,
    specifier,
  ];
  await execute('npm', args, { cwd: folder, timeout: installMs, maxBuffer: 2 ** 24 }).catch((error) => {
    if (error.code === 'ENOENT')
      throw new UnavailableError(`npm is not on the service's PATH, and ${specifier} comes from it; install npm`);
    const report = dig(parseJson(stringOf(error.stdout)), 'error');
    if (['E404', 'ETARGET'].includes(stringOf(dig(report, 'code')))) {
      throw new InputError(`npm has no ${specifier}; check the agent's "version"`);
    }
    throw new UnavailableError(
      `npm could not install ${specifier}: ${stringOf(dig(report, 'summary')) || messageOf(error)}`,
    );
  });
}
