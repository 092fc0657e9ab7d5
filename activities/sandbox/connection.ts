import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeadlineError, withDeadline } from '../awake-clock.ts';
import { type Backend, SandboxBrokenError, SandboxLostError } from './backend.ts';
import { Channel, ChannelClosedError, type Request } from './channel.ts';
import { prelude } from './shell-scripts.ts';

export interface TimedRequest extends Request {
  deadlineMs?: number;
}

const defaultDeadlineMs = 20_000;
/** For requests that move or list a workspace's files. */
export const transferDeadlineMs = 180_000;
/** A sandbox that is being removed looks alive for a moment, so the last verdict waits. */
const pausesBeforeRetriesMs = [0, 200, 800];

/** A sandbox's held shell, which is opened when first needed and replaced when it dies. */
export class Connection {
  /** Emits `ended` with a job's id. An end can go unannounced, so listeners also poll. */
  readonly jobs = new EventEmitter<{ ended: [jobId: string] }>().setMaxListeners(0);
  readonly #backend: Backend;
  readonly #name: string;
  readonly #user: string | null | undefined;
  #channel: Channel | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(backend: Backend, name: string, user?: string | null) {
    this.#backend = backend;
    this.#user = user;
    this.#name = name;
  }

  /** Gives a script's output. A script that fails or is cut off is sent again, so it must be safe to repeat. */
  request(request: TimedRequest): Promise<Buffer> {
    const reply = this.#queue.then(() => this.#sendWithRetries(request));
    this.#queue = reply.then(
      () => {},
      () => {},
    );
    return reply;
  }

  close(): void {
    this.#channel?.close();
  }

  async #sendWithRetries(request: TimedRequest): Promise<Buffer> {
    for (let failures = 0; ; failures++) {
      const outcome = await this.#send(request);
      if (typeof outcome !== 'string') return outcome;
      if (!(await this.#backend.isAlive(this.#name))) {
        this.close();
        throw new SandboxLostError(`sandbox ${this.#name} is no longer running`);
      }
      const pauseMs = pausesBeforeRetriesMs[failures];
      if (pauseMs === undefined) throw new SandboxBrokenError(`sandbox ${this.#name} cannot be used: ${outcome}`);
      await sleep(pauseMs);
    }
  }

  /** Gives the output, or else what went wrong inside the sandbox. */
  async #send({ deadlineMs = defaultDeadlineMs, ...request }: TimedRequest): Promise<Buffer | string> {
    try {
      const channel = this.#channel?.closed === false ? this.#channel : await this.#open();
      const reply = await withDeadline({ ms: deadlineMs, what: 'its shell' }, () => channel.request(request));
      return reply.status === 0 ? reply.output : reply.errors || `a script ended with status ${reply.status}`;
    } catch (error) {
      if (!(error instanceof ChannelClosedError || error instanceof DeadlineError)) throw error;
      this.close();
      return error.message;
    }
  }

  async #open(): Promise<Channel> {
    const shell = await this.#backend.connect(this.#name, this.#user);
    const channel = new Channel(shell, (jobId) => this.jobs.emit('ended', jobId));
    this.#channel = channel;
    await withDeadline({ ms: defaultDeadlineMs, what: 'starting its shell' }, () =>
      channel.request({ script: prelude }),
    );
    return channel;
  }
}
