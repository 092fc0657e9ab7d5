import { InputError } from '../core/errors.ts';
import type { Role } from './api-services.ts';
import type { Config } from './config.ts';
import { lockHome, lockWorkerFolder, prepareHome } from './home.ts';
import { type Launched, launch, type Running } from './launch.ts';
import { checkPlatform } from './programs.ts';
import { removeServiceFile, type ServiceFile, writeServiceFile } from './service-file.ts';

type Options = Pick<Launched, 'config' | 'log'>;

/** Starts Proctor in this process: its servers, the API and usually a worker. */
export async function startService(options: Options, role: Role): Promise<ServiceFile & Running> {
  const { config } = options;
  const { home } = config;
  if (!role.hasWorker) requireRealServers(config, 'a service with no worker');
  checkPlatform();
  prepareHome(config);
  return launch(options, { ...(await lockHome(home)), folder: home }, async () => {
    const { assemble } = await import('./assemble.ts');
    return async (launched) => {
      const url = await assemble(launched, role);
      const { address: temporalAddress, uiUrl: temporalUiUrl } = launched.temporal;
      const file = { pid: process.pid, url, temporalAddress, temporalUiUrl, background: role.background };
      writeServiceFile(home, file);
      launched.lifetime.onStop(async () => (await launched.lifetime.ended) || removeServiceFile(home));
      return file;
    };
  });
}

/** Starts one more worker for a service. When it is stopped, its runs have `drainSeconds` to end before they move. */
export async function startLoneWorker(
  options: Options,
  { drainSeconds, metricsPort }: { drainSeconds: number; metricsPort?: number },
): Promise<{ name: string; metricsUrl: string | null } & Running> {
  const { config } = options;
  requireRealServers(config, 'a worker');
  checkPlatform();
  prepareHome(config);
  return launch(options, await lockWorkerFolder(config.home), async () => {
    const [{ openShared }, { startWorking }, { serveMetrics }] = await Promise.all([
      import('./shared.ts'),
      import('./working.ts'),
      import('./monitoring/serve-metrics.ts'),
    ]);
    return async (launched) => {
      const role = { background: false, hasWorker: true };
      const shared = await openShared(launched, role);
      const metricsUrl = metricsPort === undefined ? null : await serveMetrics(shared, metricsPort);
      await startWorking(shared, role, { drainSeconds });
      return { name: shared.worker, metricsUrl };
    };
  });
}

function requireRealServers({ databaseUrl, temporalAddress }: Config, what: string): void {
  const unset = [...(databaseUrl ? [] : ['PROCTOR_DATABASE_URL']), ...(temporalAddress ? [] : ['TEMPORAL_ADDRESS'])];
  if (unset.length === 0) return;
  throw new InputError(
    `${what} needs a Postgres and a Temporal server that others reach too; set ${unset.join(' and ')}`,
  );
}
