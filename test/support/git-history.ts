import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

type Content = string | Buffer | null | { link: string } | { script: string };

/** A git repository that a test writes commit by commit. */
export class GitHistory {
  constructor(readonly path: string) {
    mkdirSync(path, { recursive: true });
    this.git('init', '--quiet', '--initial-branch=main');
  }

  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.path, env, encoding: 'utf8' }).trim();
  }

  /** Null deletes a path. It gives the commit's id. */
  commit(message: string, files: Record<string, Content>): string {
    for (const name of Object.keys(files)) {
      try {
        rmSync(join(this.path, name), { recursive: true, force: true });
      } catch (error) {
        if (error.code !== 'ENOTDIR') throw error;
      }
    }
    for (const [name, content] of Object.entries(files)) {
      if (content === null) continue;
      const path = join(this.path, name);
      mkdirSync(dirname(path), { recursive: true });
      if (typeof content === 'string' || Buffer.isBuffer(content)) writeFileSync(path, content);
      else if ('link' in content) symlinkSync(content.link, path);
      else writeFileSync(path, content.script, { mode: 0o755 });
    }
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--allow-empty-message', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }
}
