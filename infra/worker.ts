import { join } from 'node:path';
import { type LogLevel, NativeConnection, Runtime, type Logger as TemporalLogger, Worker } from '@temporalio/worker';
import type { Logger } from 'pino';
import type { Dependencies } from '../activities/context.ts';
import { ActivityHost } from '../activities/index.ts';
import { runQueue, workerQueue } from '../core/steps.ts';
import { packageRoot } from './package-root.ts';
import type { Temporal } from './temporal.ts';

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it failed. */
  stopped: Promise<void>;
  stop(): Promise<void>;
}

interface WorkerSetup {
  temporal: Temporal;
  installation: string;
  places: number;
  log: Logger;
}

/** Polls two queues: the installation's, and this worker's own for whatever touches the sandboxes that it holds. */
export async function startWorker(dependencies: Dependencies, setup: WorkerSetup): Promise<RunningWorker> {
  const { temporal, installation, places, log } = setup;
  Runtime.install({
    logger: temporalLogger(log),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const connection = await NativeConnection.connect({ address: temporal.address });
  const host = new ActivityHost(dependencies);
  const common = {
    connection,
    namespace: temporal.namespace,
    activities: host.activities(),
    // Places bound the real work. The rest is room for bookkeeping, which must never wait behind it.
    maxConcurrentActivityTaskExecutions: 2 * places + 100,
    // A cancellation reaches an activity only in the answer to a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
    // How long a stop waits for the replies of model calls in flight.
    shutdownGraceTime: '30s',
  } as const;
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: runQueue(installation),
      workflowBundle: { codePath: join(packageRoot, 'dist/workflow-bundle.js') },
      // Otherwise the first task after a restart waits ten seconds for the worker that died.
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    Worker.create({ ...common, taskQueue: workerQueue(dependencies.worker) }),
  ]);

  const running = workers.map((worker) => worker.run());
  return {
    stopped: Promise.race(running),
    async stop() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await host.windDown();
      await Promise.allSettled(running);
      await host.close();
      await connection.close();
    },
  };
}

/** The SDK's routine notices are no news to a user. */
function temporalLogger(log: Logger): TemporalLogger {
  const levels = { TRACE: 'trace', DEBUG: 'trace', INFO: 'debug', WARN: 'warn', ERROR: 'error' } as const;
  const at =
    (level: LogLevel) =>
    (message: string, { error, taskToken: _, ...details }: Record<string, unknown> = {}): void => {
      // The worker's own queue is meant to have none.
      if (!message.startsWith('No workflows registered')) log[levels[level]]({ ...details, err: error }, message);
    };
  return {
    log: (level, message, details) => at(level)(message, details),
    trace: at('TRACE'),
    debug: at('DEBUG'),
    info: at('INFO'),
    warn: at('WARN'),
    error: at('ERROR'),
  };
}
