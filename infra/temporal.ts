import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import type { Logger } from 'pino';
import { withDeadline } from '../activities/awake-clock.ts';
import { messageOf, UnavailableError } from '../core/errors.ts';
import type { Config } from './config.ts';
import { createFolderOnce } from './embedded/create-folder-once.ts';
import { lockData, type Server, supervise } from './embedded/supervise.ts';
import { choosePorts, type TemporalPorts } from './embedded/temporal-ports.ts';
import { prepareHome } from './home.ts';
import { findProgram } from './programs.ts';
import { accessTo, type TemporalAccess } from './temporal-access.ts';

export interface Temporal extends TemporalAccess {
  namespace: string;
  uiUrl: string | null;
  embedded: boolean;
  stop(): Promise<void>;
}

/** The dev server has no authentication. */
const loopback = '127.0.0.1';
const embeddedNamespace = 'default';
const retention = '30 days';
const connectMs = 10_000;

const pragmas = ['journal_mode=wal', 'synchronous=normal'];

const dynamicConfig = {
  'history.transferProcessorMaxPollRPS': 1000,
  'system.enableActivityEagerExecution': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
};

export function startTemporal(config: Config, log: Logger): Promise<Temporal> {
  return config.temporalAddress ? reachExternal(config.temporalAddress, config) : startEmbedded(config, log);
}

async function reachExternal(address: string, config: Config): Promise<Temporal> {
  const { temporalNamespace: namespace, temporalUiUrl: uiUrl } = config;
  const access = accessTo(address, config.temporalSecurity);
  try {
    await withConnection(access, ({ workflowService }) => workflowService.describeNamespace({ namespace }));
  } catch (cause) {
    throw new UnavailableError(
      `the namespace "${namespace}" of Temporal at ${address} cannot be used (${messageOf(cause)}); ` +
        'start the server, or correct TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY or the TEMPORAL_TLS settings',
      { cause },
    );
  }
  return { ...access, namespace, uiUrl, embedded: false, stop: () => Promise.resolve() };
}

async function startEmbedded(config: Config, log: Logger): Promise<Temporal> {
  prepareHome(config);
  const program = await findProgram('temporal', { config, progress: (line) => log.info(line) });
  const data = join(config.home, 'temporal');
  const lock = await lockData(data);
  try {
    const ports = await choosePorts(config.home, loopback);
    // A server that is killed while it first fills its file can never open that file again.
    await createFolderOnce(data, async (draft) => {
      await mkdir(draft);
      const first = await supervise(devServer(program, draft, ports), lock, log);
      await first.stop();
    });
    const server = await supervise(devServer(program, data, ports), lock, log);
    return {
      address: `${loopback}:${ports.grpc}`,
      namespace: embeddedNamespace,
      uiUrl: `http://${loopback}:${ports.ui}`,
      embedded: true,
      stop: () => server.stop().finally(lock.release),
    };
  } catch (error) {
    lock.release();
    throw error;
  }
}

function devServer(program: string, folder: string, ports: TemporalPorts): Server {
  const settings = Object.entries(dynamicConfig).map(([key, value]) => `${key}=${value}`);
  return {
    name: 'the embedded Temporal server',
    command: [
      ...[program, 'server', 'start-dev', '--db-filename', join(folder, 'temporal.db')],
      ...['--ip', loopback, '--port', String(ports.grpc), '--ui-port', String(ports.ui)],
      ...pragmas.flatMap((pragma) => ['--sqlite-pragma', pragma]),
      ...settings.flatMap((setting) => ['--dynamic-config-value', setting]),
    ],
    // Its heap is small, and collecting it less often takes about 5% off a turn.
    env: { GOGC: '400' },
    probe: () => prepareNamespace(ports.grpc),
    // Its orderly stop takes a second or more, and saves nothing that the file does not hold already.
    stopSignal: 'SIGKILL',
  };
}

async function prepareNamespace(port: number): Promise<void> {
  // gRPC would wait a second before trying a refused port again.
  const socket = createConnection(port, loopback);
  await once(socket, 'connect').finally(() => socket.destroy());

  await withConnection({ address: `${loopback}:${port}` }, ({ workflowService }) =>
    workflowService.updateNamespace({
      namespace: embeddedNamespace,
      config: { workflowExecutionRetentionTtl: msToTs(retention) },
    }),
  );
}

async function withConnection(
  access: TemporalAccess,
  use: (connection: Connection) => Promise<unknown>,
): Promise<void> {
  const connection = Connection.lazy({ ...access, interceptors: [] });
  try {
    await withDeadline({ ms: connectMs, what: 'connecting' }, () => use(connection));
  } finally {
    await connection.close();
  }
}
