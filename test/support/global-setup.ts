import { execFileSync } from 'node:child_process';
import { packageRoot } from '../../activities/package-root.ts';
import { messageOf } from '../../core/errors.ts';
import { loadConfig } from '../../infra/config.ts';
import { checkPlatform, findProgram } from '../../infra/programs.ts';

export default async function setup(): Promise<void> {
  checkPlatform();
  execFileSync(process.execPath, ['infra/build.mjs', 'database', 'inspector'], { cwd: packageRoot, stdio: 'inherit' });

  const progress = console.error;
  await findProgram('temporal', { progress });
  if (process.platform === 'linux') {
    await findProgram('bwrap', { progress }).catch((error) => progress(messageOf(error)));
  }

  // A test that gives a process another HOME must not make it fetch everything again.
  process.env.PROCTOR_CACHE = loadConfig().cache;
}
