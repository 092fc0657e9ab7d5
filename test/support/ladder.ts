import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import which from 'which';
import { packageRoot } from '../../activities/package-root.ts';
import { backends } from './home.ts';
import { serviceForFile, type TestService } from './service.ts';

export const ladderPath = (...parts: string[]) => join(packageRoot, 'fixtures/ladder', ...parts);

/** For one run. It may be the one that builds the task's image. */
export const timeout = 3_600_000;

const docker = backends.find(({ name }) => name === 'docker');
const chosen = process.env.PROCTOR_IMAGE_SUBSTITUTES;

function missingPart(): string | undefined {
  if (!docker) return 'Docker';
  if (chosen === undefined) return ['micromamba', 'mmdebstrap'].find((name) => !which.sync(name, { nothrow: true }));
}

function standIns(): string {
  const printed = execFileSync(join(packageRoot, 'infra/ladder-images'), { stdio: ['ignore', 'pipe', 'inherit'] });
  return printed.toString().trim().replace('export PROCTOR_IMAGE_SUBSTITUTES=', '');
}

/** A service with the ladder's images, for all the tests of a file. Without them, it says why and gives nothing. */
export function ladderServiceForFile(env = {}): TestService | undefined {
  const missing = missingPart();
  if (!missing) return serviceForFile({ ...docker.env, PROCTOR_IMAGE_SUBSTITUTES: chosen ?? standIns(), ...env });
  if (process.env.CI === 'true') throw new Error(`CI must test the ladder, which needs ${missing}`);
  process.stderr.write(`Skipping the ladder's builds and stacks, which need ${missing}\n`);
}

/** Runs a task's folder to its end. */
export async function runFolder(service: TestService, folder: string, spec: object) {
  return service.ended(await service.submit({ task: await service.upload(folder), ...spec }), timeout);
}

export const checksNotPassed = ({ checks }) => checks.filter(({ status }) => status !== 'PASS');
