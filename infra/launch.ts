import type { Logger } from 'pino';
import type { Config } from './config.ts';
import { type Postgres, startPostgres } from './postgres.ts';
import { startTemporal, type Temporal } from './temporal.ts';

/** Shared by the parts of a process. They are stopped in the reverse of the order in which they started. */
export interface Lifetime {
  onStop(stop: () => unknown): void;
  /** Asks the process to stop, with the error that is to blame if there is one. */
  end(error?: unknown): void;
  /** Gives that error. */
  ended: Promise<unknown>;
}

export interface Launched {
  config: Config;
  log: Logger;
  /** The part of the data folder that is this process's alone. */
  folder: string;
  postgres: Postgres;
  temporal: Temporal;
  lifetime: Lifetime;
}

export interface Running {
  /** Settles when everything has stopped. */
  stopped: Promise<void>;
  stop(): void;
}

/** Starts or reaches the servers, and then the rest. Its code takes as long to load as they take to start, so the three overlap. */
export async function launch<Started>(
  { config, log }: Pick<Launched, 'config' | 'log'>,
  { folder, release }: { folder: string; release(): void },
  load: () => Promise<(launched: Launched) => Promise<Started>>,
): Promise<Started & Running> {
  const stops: (() => unknown)[] = [release];
  const stopAll = async (): Promise<void> => {
    for (const stop of stops.toReversed())
      await (async () => stop())().catch((err) => log.warn({ err }, 'while stopping'));
  };
  let end: Lifetime['end'] = () => {};
  const ended = new Promise<unknown>((resolve) => {
    end = resolve;
  });
  const lifetime: Lifetime = { onStop: (stop) => void stops.push(stop), end, ended };
  const kept = async <Server extends { stop(): unknown }>(starting: Promise<Server>): Promise<Server> => {
    const server = await starting;
    lifetime.onStop(server.stop);
    return server;
  };

  const parts = [kept(startPostgres(config, log)), kept(startTemporal(config, log)), load()] as const;
  try {
    const [postgres, temporal, start] = await Promise.all(parts);
    const started = await start({ config, log, folder, postgres, temporal, lifetime });
    const stopped = ended.then(async (error) => {
      await stopAll();
      if (error) throw error;
    });
    return { ...started, stopped, stop: () => end() };
  } catch (error) {
    await Promise.allSettled(parts);
    await stopAll();
    throw error;
  }
}
