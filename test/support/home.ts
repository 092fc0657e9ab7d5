import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageRoot } from '../../activities/package-root.ts';
import { availableBackends } from './backends.ts';

export const bin = join(packageRoot, 'dist/proctor.js');
export const fixture = (name: string) => join(packageRoot, 'fixtures/tasks', name);

export const backends = await availableBackends();
if (backends.length === 0) throw new Error('these tests need Docker or bubblewrap');
/** For tests that have nothing to do with the backend: the quickest that there is. */
export const anyBackend = backends.at(-1);

/** The last two are how npm may have to reach its registry, to install an agent. */
const inheritedNames = [
  'PATH',
  'HOME',
  'PROCTOR_CACHE',
  'PROCTOR_TEMPORAL_PATH',
  'NODE_EXTRA_CA_CERTS',
  'npm_config_registry',
];

/** A data folder, and the environment of commands that use it. None of the user's keys or settings is in it. */
export class Home {
  readonly scratch = mkdtempSync(join(tmpdir(), 'proctor-test-'));
  readonly path = join(this.scratch, 'home');
  readonly env: Record<string, string>;

  constructor(env: Record<string, string> = {}) {
    const inherited = Object.fromEntries(inheritedNames.map((name) => [name, process.env[name]]));
    this.env = { ...inherited, PROCTOR_HOME: this.path, PROCTOR_PORT: '0', ...anyBackend.env, ...env };
  }

  cli(args: string[], { env = {}, stdin = '' } = {}) {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const options = { env: { ...this.env, ...env }, cwd: this.scratch, maxBuffer: 2 ** 28 };
      execFile(process.execPath, [bin, ...args], options, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      ).stdin.end(stdin);
    });
  }

  /** What a command that must succeed prints under `--json`. */
  async json(args: string[], options = {}) {
    const { code, stdout, stderr } = await this.cli([...args, '--json'], options);
    if (code !== 0) throw new Error(`proctor ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Writes files into a new folder, and gives its path. */
  folder(name: string, files: Record<string, string | Buffer>): string {
    const root = join(this.scratch, name);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return root;
  }

  remove() {
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
