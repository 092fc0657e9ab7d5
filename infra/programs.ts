import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { messageOf, UnavailableError } from '../core/errors.ts';
import { type Config, loadConfig } from './config.ts';
import { createFolderOnce } from './embedded/create-folder-once.ts';
import { platformProblem } from './embedded/platform.mjs';

export type ProgramName = keyof Config['programs'];

export interface FindOptions {
  config?: Config;
  /** Told of each download before it starts. */
  progress?: (line: string) => void;
  /** False looks only at what is on the machine already. */
  fetch?: boolean;
}

const programs = {
  temporal: {
    setting: 'PROCTOR_TEMPORAL_PATH',
    condaPackage: 'temporalio-cli',
    version: '1.7.0',
    remedy: 'install the Temporal CLI (https://docs.temporal.io/cli) or set TEMPORAL_ADDRESS',
  },
  bwrap: {
    setting: 'PROCTOR_BWRAP_PATH',
    condaPackage: 'bubblewrap',
    version: '0.11.1',
    remedy: 'install Docker or, on Linux, the bubblewrap package',
  },
} as const;

interface Source {
  name: string;
  /** Leaves the program in `prefix/bin`. */
  install(prefix: string): Promise<void>;
}

/** Call this before loading Temporal's worker, whose own failure on such a machine explains nothing. */
export function checkPlatform(): void {
  const problem = platformProblem();
  if (problem) throw new UnavailableError(problem);
}

/** The program's absolute path: from its setting, `PATH` or the cache, or else fetched into the cache. */
export async function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  const { config = loadConfig(), progress, fetch = true } = options;
  const { setting, condaPackage, version, remedy } = programs[name];

  const chosen = config.programs[name];
  if (chosen) {
    if (await which(chosen, { nothrow: true })) return chosen;
    throw new UnavailableError(`${setting} names ${chosen}, which is not an executable file; correct it or unset it`);
  }

  const installed = await which(name, { nothrow: true });
  if (installed) return installed;

  const prefix = join(config.cache, `${condaPackage}-${version}`);
  const cached = join(prefix, 'bin', name);
  if (existsSync(cached)) return cached;

  const failures: string[] = [];
  for (const source of fetch ? await sourcesOf(name) : []) {
    progress?.(`Fetching ${condaPackage} ${version} ${source.name}; this happens once`);
    try {
      await createFolderOnce(prefix, source.install);
      if (existsSync(cached)) return cached;
      failures.push(`${prefix} has no bin/${name}, so remove that folder`);
    } catch (error) {
      failures.push(`fetching it ${source.name} failed: ${lastLine(messageOf(error))}`);
    }
  }
  const causes = failures.length > 0 ? ` (${failures.join('; ')})` : '';
  throw new UnavailableError(`${name} was not found${causes}; ${remedy}`);
}

async function sourcesOf(name: ProgramName): Promise<Source[]> {
  if (name === 'bwrap' && process.platform !== 'linux') return [];
  const { condaPackage, version } = programs[name];
  const clients = await Promise.all(['micromamba', 'mamba', 'conda'].map((client) => which(client, { nothrow: true })));
  const client = clients.find((path) => path !== null);
  return [
    ...(client ? [condaForge(client, `${condaPackage}==${version}`)] : []),
    ...(name === 'temporal' ? [temporalRelease(version)] : []),
  ];
}

function condaForge(client: string, specification: string): Source {
  return {
    name: `from conda-forge with ${basename(client)}`,
    async install(prefix) {
      const channel = ['--override-channels', '--channel', 'conda-forge'];
      // A package cache of its own goes away with the attempt, and so does a half-unpacked package.
      const env = { ...process.env, CONDA_PKGS_DIRS: join(dirname(prefix), 'packages') };
      const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, specification];
      await promisify(execFile)(client, args, { env });
    },
  };
}

function temporalRelease(version: string): Source {
  return {
    name: "from Temporal's download service",
    async install(prefix) {
      const { downloadTemporal } = await import('./embedded/download-temporal.ts');
      await downloadTemporal(version, join(prefix, 'bin', 'temporal'));
    },
  };
}

function lastLine(text: string): string {
  return text.trim().replace(/^.*\n\s*/s, '');
}
