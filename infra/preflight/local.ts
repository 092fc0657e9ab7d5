import { pino } from 'pino';
import { ok, type PreflightCheck } from '../../core/preflight.ts';
import type { Config } from '../config.ts';
import { prepareHome } from '../home.ts';
import { startPostgres } from '../postgres.ts';
import { checkPlatform, findProgram } from '../programs.ts';
import { Sandboxes } from '../sandboxes.ts';
import { startTemporal } from '../temporal.ts';
import { check, lookAtDisk, lookAtSandbox } from './checks.ts';

/** What can be known with no service, so that every reason why one would not start is named at once. */
export function localPreflight(config: Config, progress: (line: string) => void): Promise<PreflightCheck[]> {
  const nobody = { installation: 'preflight', worker: 'preflight', folder: config.home };
  const quiet = pino({ level: 'silent' });
  return Promise.all([
    check('temporal', async () => {
      checkPlatform();
      if (config.temporalAddress) return ok(`at ${(await startTemporal(config, quiet)).address}`);
      return ok(`embedded, from ${await findProgram('temporal', { config, progress })}`);
    }),
    check('database', async () => {
      prepareHome(config);
      if (config.databaseUrl) await startPostgres(config, quiet);
      return ok(config.databaseUrl ? 'external Postgres' : 'embedded Postgres');
    }),
    check('sandbox', () => lookAtSandbox(new Sandboxes(config, nobody, progress))),
    check('disk', async () => {
      prepareHome(config);
      return lookAtDisk(config.home, config.minFreeGiB);
    }),
  ]);
}
