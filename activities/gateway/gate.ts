import { isCheckpointDue } from '../../core/judge/checkpoint.ts';
import { limits } from '../../core/limits.ts';
import { hold, type Step } from '../../core/steps.ts';
import { metersFor, spentBudget } from '../../core/stopping.ts';
import type { Stint } from '../agents/external/stint.ts';
import { awakeMs } from '../awake-clock.ts';
import { isPastCap } from '../experiments/membership.ts';
import { judgeProgress } from '../session/judge-progress.ts';
import { type Call, sendJson } from './serve.ts';

/** A call, and what the gateway has learnt of it. */
export interface Visit extends Call {
  thread: string;
  position(): string;
  /** Commits the turns that the call shows to be over. It never rejects. */
  keep(): Promise<void>;
  /** How long it has waited for a provider. */
  waitedSeconds: number;
}

/** Holds an external agent's calls for as long as they may not go to the provider, and refuses those that never may. */
export class Gate {
  #passed = 0;
  #judging: Promise<Step<unknown>> | null = null;

  constructor(private readonly stint: Stint) {}

  /** Does `work` when its time comes. It gives null if the call has been refused or given up. */
  async pass<T>(visit: Visit, work: () => Promise<T>): Promise<T | null> {
    const { stint } = this;
    const { run, id } = stint;
    const held = (wait: () => Promise<void>): Promise<void> =>
      stint.stopwatch.while('held', () => visit.keep().then(wait));
    for (;;) {
      const isCapped = await isPastCap(stint.context);
      if (stint.ending || visit.response.destroyed) return null;
      if (run.status.pause) await held(() => this.#waitOutPause(visit));
      else if (spentBudget(run, id)) return this.#refuse(visit);
      else if (isCapped) await held(() => this.backOff(visit, { status: 'retry', seconds: 5 }));
      else if (isCheckpointDue(run, stint.session)) await held(async () => this.backOff(visit, await this.#judge()));
      else if (this.#hasRoom()) break;
      else await held(() => stint.until(() => this.#hasRoom()));
    }
    this.#passed += 1;
    return work().finally(() => {
      this.#passed -= 1;
    });
  }

  /** Whether a call that has passed, and then waited for a slot, may still go. */
  isStillOpen({ response }: Visit): boolean {
    const { run, id, ending } = this.stint;
    if (response.destroyed) this.#noteGivingUp();
    return !(ending || response.destroyed || run.status.pause || spentBudget(run, id));
  }

  /** Waits as a step asks. No agent's client waits for ever, so a long wait is taken with the agent halted. */
  async backOff(visit: Visit, step: Step<unknown>): Promise<void> {
    if (step.status !== 'retry') return;
    visit.waitedSeconds += step.seconds;
    if (visit.waitedSeconds > limits.heldProviderSeconds) return this.stint.end({ kind: 'halt', step });
    const end = awakeMs() + step.seconds * 1000;
    await this.#wait(visit, () => awakeMs() >= end || this.stint.run.status.pause !== null);
  }

  async #waitOutPause(visit: Visit): Promise<void> {
    const { stint } = this;
    const end = awakeMs() + limits.heldPauseSeconds * 1000;
    await this.#wait(visit, () => awakeMs() >= end || !stint.run.status.pause);
    stint.forgetEndpoint();
    if (stint.run.status.pause) stint.end({ kind: 'halt', step: hold });
  }

  #wait({ response }: Visit, isTime: () => boolean): Promise<void> {
    return this.stint.until(() => {
      if (response.destroyed) this.#noteGivingUp();
      return isTime();
    });
  }

  #noteGivingUp(): void {
    const { stint } = this;
    if (!stint.stopwatch.isRunning) stint.refusal = { kind: 'away', message: 'the agent gave up a call that was held' };
  }

  #judge(): Promise<Step<unknown>> {
    const { context, run, id, session } = this.stint;
    const ref = { runId: run.id, session: id, turn: session.turns.length };
    this.#judging ??= judgeProgress({ ...context, step: `judgeProgress/${id}/${ref.turn}` }, ref).finally(() => {
      this.#judging = null;
    });
    return this.#judging;
  }

  /** Each call at the provider will be a turn, and is taken to cost as much as the dearest so far. */
  #hasRoom(): boolean {
    if (this.#passed === 0) return true;
    const { run, id, session } = this.stint;
    const dearest = (unit: 'tokens' | 'usd'): number =>
      session.turns.length > 0 ? Math.max(...session.turns.map(({ reply }) => reply.charged[unit])) : Infinity;
    const each = { turns: 1, tokens: dearest('tokens'), usd: dearest('usd'), seconds: 0 };
    const fits = metersFor(run, id).every(({ unit, used, limit }) => used + this.#passed * each[unit] < limit);
    return fits && this.#passed < limits.gatewayCalls;
  }

  async #refuse({ request, response, keep }: Visit): Promise<null> {
    const { stint } = this;
    await keep();
    const stop = spentBudget(stint.run, stint.id);
    if (stop && !stint.spent) {
      stint.spent = stop;
      await stint.run.log.append([{ type: 'refused', session: stint.id, by: 'gateway', message: stop.detail }]);
    }
    sendJson(response, request.wire.refusal.status, request.wire.refusal.body);
    return null;
  }
}
