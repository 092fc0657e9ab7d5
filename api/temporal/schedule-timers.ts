import { randomUUID } from 'node:crypto';
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleOptions,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import type { Night } from '../../core/schedules/night.ts';
import type { ScheduleRecord, Timing } from '../../core/schedules/schedule.ts';
import { runQueue, type ScheduleRef, workflowTaskTimeout } from '../../core/steps.ts';
import { callTemporal } from './call-temporal.ts';

type Timer = Pick<ScheduleRecord, 'name' | 'paused' | 'updatedAt'> & { definition: Timing };

/** The Temporal Schedules of an installation. Each is a copy of when a stored schedule fires, and of nothing else. */
export class ScheduleTimers {
  private readonly prefix: string;

  constructor(
    private readonly client: Client,
    private readonly installation: string,
  ) {
    this.prefix = `proctor-${installation}-`;
  }

  /** Has Temporal read a timing on a paused Schedule of its own, so that a bad one never touches a real one. */
  async check(definition: Timing): Promise<void> {
    const name = `~trial-${randomUUID()}`;
    const options = this.optionsOf({ name, definition, paused: true, updatedAt: '' });
    const create = (): Promise<unknown> =>
      this.client.schedule.create(options).catch((error) => Promise.reject(refusalOf(error, definition)));
    await callTemporal(this.client, create, ScheduleAlreadyRunning);
    const trial = await this.describe(name).finally(() => this.remove(name));
    // Housekeeping removes trials that a crash left behind, and may have taken this for one.
    if (!trial) return this.check(definition);
    if (trial.info.nextActionTimes.length === 0)
      throw new InputError(`"cron": ${quote(definition.cron)} never fires; check its day and month`);
  }

  /** Makes Temporal's copy agree. One that does is left alone, since an update forgets the firings to catch up. */
  async align(timer: Timer): Promise<ScheduleDescription | null> {
    const found = await this.describe(timer.name);
    if (found?.action.memo?.updatedAt === timer.updatedAt) return found;
    const options = this.optionsOf(timer);
    if (found)
      await this.call(timer.name, (handle) => handle.update(() => ({ ...options, state: { ...options.state } })));
    else await callTemporal(this.client, () => this.client.schedule.create(options), ScheduleAlreadyRunning);
    return this.describe(timer.name);
  }

  describe(name: string): Promise<ScheduleDescription | null> {
    return this.call(name, (handle) => handle.describe());
  }

  async trigger(name: string): Promise<void> {
    await this.call(name, (handle) => handle.trigger('SKIP'));
  }

  async remove(name: string): Promise<void> {
    await this.call(name, (handle) => handle.delete());
  }

  /** It may lag a little behind. */
  async names(): Promise<string[]> {
    const names: string[] = [];
    const list = async (): Promise<void> => {
      for await (const { scheduleId } of this.client.schedule.list())
        if (scheduleId.startsWith(this.prefix)) names.push(scheduleId.slice(this.prefix.length));
    };
    await callTemporal(this.client, list, ScheduleNotFoundError);
    return names;
  }

  /** For an open night whose workflow is gone. */
  async restart({ id, schedule }: Night): Promise<void> {
    const start = (): Promise<unknown> => this.client.workflow.start('night', this.nightOptions(id, schedule));
    await callTemporal(this.client, start, WorkflowExecutionAlreadyStartedError);
  }

  private optionsOf({ name, definition, paused, updatedAt }: Timer): ScheduleOptions {
    const scheduleId = `${this.prefix}${name}`;
    return {
      scheduleId,
      spec: { cronExpressions: [definition.cron], timezone: definition.timeZone },
      policies: { overlap: 'SKIP', catchupWindow: definition.catchUpSeconds * 1000 },
      state: { paused },
      // Temporal adds the time of each firing to the workflow's id.
      action: {
        type: 'startWorkflow',
        workflowType: 'night',
        ...this.nightOptions(scheduleId, name),
        memo: { updatedAt },
      },
    };
  }

  private nightOptions(workflowId: string, schedule: string): WorkflowStartOptions {
    const args: [ScheduleRef] = [{ schedule }];
    return { workflowId, taskQueue: runQueue(this.installation), args, workflowTaskTimeout };
  }

  private call<T>(name: string, request: (handle: ScheduleHandle) => Promise<T>): Promise<T | null> {
    const handle = this.client.schedule.getHandle(`${this.prefix}${name}`);
    return callTemporal(this.client, () => request(handle), ScheduleNotFoundError);
  }
}

/** The SDK reports a timing that the server refuses as a `TypeError`. */
function refusalOf(error: unknown, { cron, timeZone }: Timing): unknown {
  if (!(error instanceof TypeError)) return error;
  return new InputError(
    /time ?zone|location|zoneinfo|is a directory/i.test(error.message)
      ? `"timeZone": there is no zone ${quote(timeZone)}; give an IANA name, such as Europe/Berlin or UTC`
      : `"cron": ${quote(cron)} cannot be read (${error.message}); 03:00 every day is "0 3 * * *"`,
  );
}
