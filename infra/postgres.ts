import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import pg from 'pg';
import type { Logger } from 'pino';
import { withDeadline } from '../activities/awake-clock.ts';
import { packageRoot } from '../activities/package-root.ts';
import { InputError, messageOf, UnavailableError } from '../core/errors.ts';
import type { Config } from './config.ts';
import type { DatabasePaths } from './embedded/database-server.ts';
import { lockData, supervise } from './embedded/supervise.ts';
import { prepareHome } from './home.ts';

export interface Postgres {
  /** A restart of the server drops its connections, so the pool and its clients need `error` listeners. */
  pool: pg.PoolConfig;
  embedded: boolean;
  stop(): Promise<void>;
}

export interface Maintenance {
  /** Bounds the log that a restart after a kill has to replay. */
  checkpointMs: number;
  vacuumMs: number;
}

const connectMs = 10_000;
const port = 5432;
const socketName = `.s.PGSQL.${port}`;
/** macOS allows 103 bytes and Linux 107. */
const longestSocketPath = 100;

export function startPostgres(
  config: Config,
  log: Logger,
  maintenance: Maintenance = { checkpointMs: 30_000, vacuumMs: 300_000 },
): Promise<Postgres> {
  return config.databaseUrl ? reachExternal(config.databaseUrl, config) : startEmbedded(config, log, maintenance);
}

async function reachExternal(connectionString: string, { leaseSeconds }: Config): Promise<Postgres> {
  // A worker that froze in a transaction would hold its locks against those that are to take over from it.
  const pool = { connectionString, keepAlive: true, idle_in_transaction_session_timeout: leaseSeconds * 1000 };
  const client = externalClient(pool);
  try {
    await withDeadline({ ms: connectMs, what: 'connecting' }, () => queryOnce(client, 'select 1'));
  } catch (error) {
    client.connection.stream.destroy();
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new UnavailableError(
      `Postgres at ${client.host}:${client.port} cannot be used (${cause}); start it, or correct PROCTOR_DATABASE_URL`,
    );
  }
  return { pool, embedded: false, stop: () => Promise.resolve() };
}

function externalClient(pool: pg.PoolConfig): pg.Client {
  try {
    return new pg.Client(pool);
  } catch (error) {
    throw new InputError(`PROCTOR_DATABASE_URL cannot be read (${messageOf(error)}); percent-encode its password`);
  }
}

async function startEmbedded(config: Config, log: Logger, maintenance: Maintenance): Promise<Postgres> {
  prepareHome(config);
  const data = join(config.home, 'postgres');
  const lock = await lockData(data);
  const socketFolder = await chooseSocketFolder(config.home);
  const cleanUp = async (): Promise<void> => {
    if (socketFolder !== config.home) await rm(socketFolder, { recursive: true, force: true });
    lock.release();
  };

  // Each field is stated, or else the user's PG variables would fill it in.
  const connection = { host: socketFolder, port, user: 'postgres', database: 'postgres', ssl: false, options: ' ' };
  const paths: DatabasePaths = { data, template: templateIn(config.cache), socket: join(socketFolder, socketName) };
  if (!existsSync(data) && !existsSync(paths.template)) log.info('creating the database; this happens once');
  const server = await supervise(
    {
      name: 'the embedded database',
      command: [process.execPath, join(packageRoot, 'dist/database-server.js'), JSON.stringify(paths)],
      probe: () => queryOnce(new pg.Client(connection), 'select 1'),
      stopSignal: 'SIGTERM',
    },
    lock,
    log,
  ).catch(async (error) => {
    await cleanUp();
    throw error;
  });

  // PGlite has no background processes to do these.
  const timers = [
    repeat('checkpoint', maintenance.checkpointMs, connection, log),
    repeat('vacuum (analyze)', maintenance.vacuumMs, connection, log),
  ];
  return {
    // One session serves every connection, so more of them would only wait for each other.
    pool: { ...connection, max: 1, idleTimeoutMillis: 0 },
    embedded: true,
    async stop() {
      for (const timer of timers) clearInterval(timer);
      await server.stop();
      await cleanUp();
    },
  };
}

async function chooseSocketFolder(home: string): Promise<string> {
  return Buffer.byteLength(join(home, socketName)) <= longestSocketPath ? home : mkdtemp('/tmp/proctor-socket-');
}

function templateIn(cache: string): string {
  const manifest = createRequire(import.meta.url)('proctor/package.json') as { dependencies: Record<string, string> };
  return join(cache, `pglite-${manifest.dependencies['@electric-sql/pglite']}`);
}

/** As a client of its own, which the server keeps waiting until any open transaction has ended. */
function repeat(statement: string, everyMs: number, connection: pg.ClientConfig, log: Logger): NodeJS.Timeout {
  let running = false;
  return setInterval(async () => {
    if (running) return;
    running = true;
    await queryOnce(new pg.Client(connection), statement).catch((error) => {
      log.warn(`the embedded database's ${statement} failed: ${messageOf(error)}`);
    });
    running = false;
  }, everyMs).unref();
}

async function queryOnce(client: pg.Client, statement: string): Promise<void> {
  // The same error rejects the call in progress.
  client.on('error', () => undefined);
  try {
    await client.connect();
    await client.query(statement);
  } finally {
    await client.end();
  }
}
