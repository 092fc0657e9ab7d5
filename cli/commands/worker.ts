import type { Command } from 'commander';
import { count } from '../../core/render/figures.ts';
import { loadConfig } from '../../infra/config.ts';
import { number } from '../numbers.ts';
import { print } from '../output.ts';
import { stopOnSignals } from '../stop-on-signals.ts';

export function define(command: Command): void {
  command
    .option('--drain <seconds>', 'how long its runs have to end when it is stopped, before they move', number, 60)
    .option('--metrics-port <port>', 'serve its metrics there, on PROCTOR_HOST and with no token', number)
    .action(async ({ drain, metricsPort }: { drain: number; metricsPort?: number }) => {
      const config = loadConfig();
      const [{ startLoneWorker }, { createLogger }] = await Promise.all([
        import('../../infra/start.ts'),
        import('../logger.ts'),
      ]);
      const log = createLogger(config.logLevel, () => {});
      const starting = startLoneWorker({ config, log }, { drainSeconds: drain, metricsPort });
      stopOnSignals(starting, `Draining. Runs that have not ended in ${drain} s go on from their last turn elsewhere.`);
      const { name, metricsUrl, stopped } = await starting;
      const worker = { name, pid: process.pid, places: config.concurrency, metricsUrl };
      print(
        worker,
        ({ places }) =>
          `Worker ${name} takes ${count(places, 'run')} at once.${metricsUrl ? ` Its metrics are at ${metricsUrl}` : ''}`,
      );
      await stopped;
      // Sandboxes outlive the worker, and a pipe to one must not keep it alive.
      process.exit();
    });
}
