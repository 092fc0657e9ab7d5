// The embedded database's own process: a query blocks PGlite's event loop, which would starve the worker's heartbeats.
import { writeSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { messageOf } from '../../core/errors.ts';
import { createFolderOnce } from './create-folder-once.ts';
import { durableOptions } from './durable-pglite.ts';
import { SharedPGlite } from './shared-pglite.ts';

export interface DatabasePaths {
  data: string;
  /** An empty database to copy, which is many times quicker than initialising one. */
  template: string;
  socket: string;
}

/** The service's pool, the maintenance, and connections whose closing has not been noticed yet. */
const maxConnections = 16;

async function initialise(folder: string): Promise<void> {
  const database = await PGlite.create(folder);
  await database.close();
}

async function createEmpty(folder: string, template: string): Promise<void> {
  try {
    await createFolderOnce(template, initialise);
  } catch {
    // The cache may be read-only, as in a container.
    return initialise(folder);
  }
  await cp(template, folder, { recursive: true });
}

function die(reason: string): never {
  writeSync(process.stderr.fd, `${reason}\n`);
  process.exit(1);
}

/** PGlite carries on after errors that end a real server, such as a failed write to its log. */
function dieIfFatal(line: string): boolean {
  if (/^(FATAL|PANIC):/.test(line)) die(line);
  return true;
}

async function serve({ data, template, socket }: DatabasePaths): Promise<void> {
  await createFolderOnce(data, (draft) => createEmpty(draft, template));
  const database = new SharedPGlite({ ...durableOptions(data), onStderr: dieIfFatal });
  await rm(socket, { force: true });
  const server = new PGLiteSocketServer({ db: database, path: socket, maxConnections });
  await server.start();

  process.once('SIGTERM', async () => {
    await server.stop();
    await database.close();
    process.exit(0);
  });
}

// Optimising Postgres's code costs more than it saves on short queries, and doubles the time that a restart takes.
setFlagsFromString('--liftoff-only');
process.on('uncaughtException', (error) => die(messageOf(error)));
await serve(JSON.parse(process.argv[2] ?? '') as DatabasePaths);
