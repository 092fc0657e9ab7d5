import {
  allHandlersFinished,
  CancellationScope,
  type ChildWorkflowHandle,
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  uuid4,
} from '@temporalio/workflow';
import type { SignalName } from '../core/signals.ts';
import type { RunRef } from '../core/steps.ts';
import { anywhere } from './activities.ts';
import type { session } from './session.ts';
import { align, Steps, stranded, wake } from './steps.ts';

type SessionHandle = ChildWorkflowHandle<typeof session>;

const signalNames: SignalName[] = ['pause', 'resume', 'intervene'];

/** A run's signals. Each is appended to the log in the order it came, and sessions are told only to look there. */
export class Control {
  private readonly sessions = new Set<Promise<SessionHandle>>();
  /** Whether the work was given up because the run has left its worker. */
  hasMoved = false;
  private readonly work = new CancellationScope();
  private recorded: Promise<void> = Promise.resolve();
  // Last, since a wake that came before the workflow's first task is handled as this is made.
  readonly steps = new Steps(() => this.wakeSessions());

  constructor(readonly ref: RunRef) {
    for (const name of signalNames) setHandler(defineSignal<[unknown?]>(name), (body) => this.record(name, body));
    setHandler(align, () => this.inTurn(() => anywhere().alignWithExperiment(ref)));
    setHandler(stranded, () => this.inTurn(() => this.relocate(), { wakes: false }));
  }

  /** Cancels `work` if the run moves, since its steps would wait for ever on a queue that nobody reads. */
  untilMoved<T>(work: () => Promise<T>): Promise<T> {
    return this.work.run(work);
  }

  /** Takes the promise of a handle, so that a wake which races with the session's start still reaches it. */
  async supervise(starting: Promise<SessionHandle>): Promise<void> {
    this.sessions.add(starting);
    try {
      await (await starting).result();
    } finally {
      this.sessions.delete(starting);
    }
  }

  async drain(): Promise<void> {
    await condition(allHandlersFinished);
  }

  async startOver(): Promise<never> {
    await this.drain();
    return continueAsNew(this.ref);
  }

  private async relocate(): Promise<void> {
    if (this.hasMoved || !(await anywhere().relocate(this.ref))) return;
    this.hasMoved = true;
    this.work.cancel();
  }

  private record(name: SignalName, body: unknown): Promise<void> {
    const given: unknown = Object(body).id;
    const write = (): Promise<void> => {
      const id = typeof given === 'string' ? given.slice(0, 200) : uuid4();
      return anywhere({ summary: name }).recordSignal({ ...this.ref, name, id, body });
    };
    return this.inTurn(write, { wakes: name !== 'intervene' });
  }

  private inTurn(write: () => Promise<void>, { wakes = true } = {}): Promise<void> {
    const before = this.recorded;
    this.recorded = CancellationScope.nonCancellable(async () => {
      // A signal that cannot be recorded must not take the run down with it.
      await before.then(write).catch(() => {});
      if (!wakes) return;
      this.steps.wake();
      this.wakeSessions();
    });
    return this.recorded;
  }

  private wakeSessions(): void {
    // A session that has just ended cannot be signalled, and needs no waking.
    for (const starting of this.sessions) starting.then((handle) => handle.signal(wake)).catch(() => {});
  }
}
