import { CancelledFailure, Context } from '@temporalio/activity';
import { toFailure } from './setbacks.ts';

const heartbeatMs = 1000;

interface Work {
  runId: string;
  step: string;
  result: Promise<unknown>;
  controller: AbortController;
}

/**
 * The work in flight on this worker. Temporal may time an attempt out while its work goes on, as after a freeze. The
 * work then carries on, since it may be a model call that is being paid for, and the next attempt joins it.
 */
export class Attempts {
  private readonly inFlight = new Map<string, Work>();

  async join<T>(runId: string, step: string, start: (controller: AbortController) => Promise<T>): Promise<T> {
    const context = Context.current();
    const work = this.inFlight.get(`${runId}/${step}`) ?? this.begin(runId, step, start);
    try {
      return (await Promise.race([work.result, context.cancelled])) as T;
    } catch (error) {
      const { cancelRequested, workerShutdown } = context.cancellationDetails ?? {};
      if (cancelRequested || workerShutdown) await end(work);
      // Anything but a real cancellation must read as a failure, so that Temporal tries again.
      throw error instanceof CancelledFailure && !cancelRequested ? new Error('the attempt was interrupted') : error;
    }
  }

  async end(chosen: (work: Pick<Work, 'runId' | 'step'>) => boolean): Promise<void> {
    await Promise.all([...this.inFlight.values()].filter(chosen).map(end));
  }

  private begin(runId: string, step: string, start: (controller: AbortController) => Promise<unknown>): Work {
    const key = `${runId}/${step}`;
    const controller = new AbortController();
    const work = { runId, step, controller, result: start(controller).finally(() => this.inFlight.delete(key)) };
    this.inFlight.set(key, work);
    return work;
  }
}

/** For an activity that belongs to no run, and that can be repeated. */
export function heartbeating<T>(work: () => Promise<T>): Promise<T> {
  return withHeartbeat(work).catch((error) => Promise.reject(toFailure(error)));
}

export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const heartbeat = setInterval(() => context.heartbeat(), heartbeatMs);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
  }
}

async function end({ controller, result }: Work): Promise<void> {
  controller.abort();
  await Promise.allSettled([result]);
}
