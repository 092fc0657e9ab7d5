import type { Logger } from 'pino';
import type { Config } from './config.ts';
import { lockHome, prepareHome } from './home.ts';
import { startPostgres } from './postgres.ts';
import { checkPlatform } from './programs.ts';
import { removeServiceFile, type ServiceFile, writeServiceFile } from './service-file.ts';
import { startTemporal } from './temporal.ts';

export interface ServiceOptions {
  config: Config;
  log: Logger;
  /** Started by a command, so it takes any port if its own is in use, and exits when idle. */
  background: boolean;
}

/** Shared by the parts of a service. They are stopped in the reverse of the order in which they started. */
export interface Lifetime {
  onStop(stop: () => unknown): void;
  /** Asks the service to stop, with the error that is to blame if there is one. */
  end(error?: unknown): void;
}

export interface Service extends ServiceFile {
  /** Settles when everything has stopped. */
  stopped: Promise<void>;
  stop(): void;
}

/** Starts the whole of Proctor in this process: its servers, a worker and the API. */
export async function startService(options: ServiceOptions): Promise<Service> {
  const { config, log } = options;
  checkPlatform();
  prepareHome(config);
  const lock = await lockHome(config.home);

  const stops: (() => unknown)[] = [lock.release];
  const stopAll = async (): Promise<void> => {
    for (const stop of stops.toReversed())
      await (async () => stop())().catch((err) => log.warn({ err }, 'while stopping'));
  };
  let end: Lifetime['end'] = () => {};
  const ended = new Promise<unknown>((resolve) => {
    end = resolve;
  });
  const lifetime: Lifetime = { onStop: (stop) => void stops.push(stop), end };
  const kept = async <Server extends { stop(): unknown }>(starting: Promise<Server>): Promise<Server> => {
    const server = await starting;
    lifetime.onStop(server.stop);
    return server;
  };

  // The rest of the code takes as long to load as the servers take to start, so the three overlap.
  const parts = [kept(startPostgres(config, log)), kept(startTemporal(config, log)), import('./assemble.ts')] as const;
  try {
    const [postgres, temporal, { assemble }] = await Promise.all(parts);
    const url = await assemble({ ...options, postgres, temporal, lifetime });
    const { background } = options;
    const file = {
      pid: process.pid,
      url,
      temporalAddress: temporal.address,
      temporalUiUrl: temporal.uiUrl,
      background,
    };
    writeServiceFile(config.home, file);
    const stopped = ended.then(async (error) => {
      if (!error) removeServiceFile(config.home);
      await stopAll();
      if (error) throw error;
    });
    return { ...file, stopped, stop: () => end() };
  } catch (error) {
    await Promise.allSettled(parts);
    await stopAll();
    throw error;
  }
}
