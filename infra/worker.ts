import { join } from 'node:path';
import { type LogLevel, NativeConnection, Runtime, type Logger as TemporalLogger, Worker } from '@temporalio/worker';
import type { Logger } from 'pino';
import type { ActivityHost } from '../activities/index.ts';
import { packageRoot } from '../activities/package-root.ts';
import { runQueue, workerQueue } from '../core/steps.ts';
import type { Shared } from './shared.ts';

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it failed. */
  stopped: Promise<void>;
  stop(): Promise<void>;
}

/** Polls two queues: the installation's, and this worker's own for whatever touches the sandboxes that it holds. */
export async function startWorker(host: ActivityHost, shared: Shared): Promise<RunningWorker> {
  const { temporal, installation, config, log } = shared;
  Runtime.install({
    logger: temporalLogger(log),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const { address, tls, apiKey } = temporal;
  const connection = await NativeConnection.connect({ address, tls, apiKey });
  const common = {
    connection,
    namespace: temporal.namespace,
    activities: host.activities(),
    // Places bound the real work. The rest is room for bookkeeping, which must never wait behind it.
    maxConcurrentActivityTaskExecutions: 2 * config.concurrency + 100,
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
      // Each open poll of a frozen worker takes one task of the others', and keeps it until that times out.
      maxConcurrentActivityTaskPolls: 2,
      maxConcurrentWorkflowTaskPolls: 4,
    }),
    Worker.create({ ...common, taskQueue: workerQueue(shared.worker) }),
  ]);

  const running = workers.map((worker) => worker.run());
  return {
    stopped: Promise.race(running),
    async stop() {
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await host.windDown();
      await Promise.allSettled(running);
      await host.runs.close();
      await connection.close();
    },
  };
}

/** The SDK's routine notices are no news to a user. */
function temporalLogger(log: Logger): TemporalLogger {
  const levels = { TRACE: 'trace', DEBUG: 'trace', INFO: 'debug', WARN: 'warn', ERROR: 'error' } as const;
  const at =
    (level: LogLevel) =>
    (
      message: string,
      { error, taskToken: _, runId: workflowRunId, ...details }: Record<string, unknown> = {},
    ): void => {
      // A run's workflow has the run's id, and its sessions' begin with it. Temporal's own "run" is another thing.
      const runId = /^run-\w+/.exec(String(details.workflowId))?.[0];
      // The worker's own queue is meant to have none.
      if (!message.startsWith('No workflows registered'))
        log[levels[level]]({ runId, workflowRunId, ...details, err: error }, message);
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
