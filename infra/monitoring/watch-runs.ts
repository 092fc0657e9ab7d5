import type { Level, Logger } from 'pino';
import { Counter, Histogram, type Registry } from 'prom-client';
import type { Watcher } from '../../activities/context.ts';
import type { RunEvent } from '../../core/events.ts';
import { describeEvent } from '../../core/render/describe-event.ts';

/** These are logged in words. Any other is logged at `debug` by its type alone, since it may hold a transcript. */
const levels: Partial<Record<RunEvent['type'], Level>> = {
  queued: 'info',
  admitted: 'info',
  paused: 'info',
  resumed: 'info',
  restored: 'info',
  ended: 'info',
  waiting: 'warn',
  moved: 'warn',
  sandbox_lost: 'warn',
  restarted: 'warn',
  failed: 'error',
};

/** Logs and counts what this worker does for its runs. */
export function watchRuns(log: Logger, registry: Registry): Watcher {
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `proctor_${name}_total`, help, labelNames, registers });
  const events = counter('events', "Events added to runs' logs", 'type');
  const waits = counter('waits', 'Steps that had to be tried again', 'cause');
  const ends = counter('runs_ended', 'Runs that have ended', 'state');
  const steps = new Histogram({
    name: 'proctor_step_duration_seconds',
    help: 'How long the steps of runs took: askAgent is a model call, and runTools its commands and snapshot',
    labelNames: ['step'],
    buckets: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000],
    registers,
  });
  return {
    wrote(runId, event) {
      const { type, seq } = event;
      events.inc({ type });
      if (event.type === 'waiting') waits.inc({ cause: event.cause });
      if (event.type === 'ended') ends.inc({ state: event.state });
      const level = levels[type];
      log[level ?? 'debug']({ runId, seq, event: type }, level ? describeEvent(event) : type);
    },
    began: (step) => steps.startTimer({ step }),
  };
}
