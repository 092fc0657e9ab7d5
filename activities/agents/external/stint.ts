import { setTimeout as sleep } from 'node:timers/promises';
import type { Cli } from '../../../core/agents/cli.ts';
import { clis } from '../../../core/agents/clis.ts';
import type { Exit, Refusal } from '../../../core/agents/outcome.ts';
import type { ExternalAgent } from '../../../core/agents/spec.ts';
import type { RunEvent } from '../../../core/events.ts';
import { type Session, sessionOf } from '../../../core/session.ts';
import type { Step } from '../../../core/steps.ts';
import type { Stop } from '../../../core/stopping.ts';
import { FatalError, type StepContext } from '../../context.ts';
import type { Endpoint } from '../../models/ask-model.ts';
import type { OpenRun } from '../../open-run.ts';
import { Stopwatch } from './stopwatch.ts';

export type Ending =
  | { kind: 'exit'; exit: Exit }
  | { kind: 'stop'; stop: Stop }
  /** The agent is to be launched again later, from its last turn. */
  | { kind: 'halt'; step: Step<never> }
  | { kind: 'error'; error: unknown };

const pollMs = 25;

/** One launch of an external agent: what the gateway and the supervisor both know of it. */
export class Stint {
  readonly run: OpenRun;
  readonly cli: Cli | null;
  readonly stopwatch = new Stopwatch();
  /** Aborts the calls that are at the provider. */
  readonly signal: AbortSignal;
  /** The first reason to end it wins. */
  ending: Ending | null = null;
  /** Set once a call has been refused for it. The agent then has a moment to exit by itself. */
  spent: Stop | null = null;
  refusal: Refusal | null = null;
  readonly #cutOff = new AbortController();
  #endpoint: Endpoint | null = null;
  #folded: { newest: RunEvent | undefined; session: Session } | null = null;

  constructor(
    private readonly outer: StepContext,
    readonly id: string,
    readonly agent: ExternalAgent,
  ) {
    this.run = outer.run;
    this.cli = 'name' in agent ? clis[agent.name] : null;
    this.signal = AbortSignal.any([outer.signal, this.#cutOff.signal]);
  }

  get session(): Session {
    const newest = this.run.events.at(-1);
    if (!this.#folded || this.#folded.newest !== newest)
      this.#folded = { newest, session: sessionOf(this.run.events, this.id) };
    return this.#folded.session;
  }

  /** As of the last `refresh`, so that a call does not wait for the database. */
  async endpoint(): Promise<Endpoint> {
    const { provider, model } = this.run.definition.provenance;
    if (provider === null || model === null) throw new FatalError('provider', 'the run has no model');
    this.#endpoint ??= { ...(await this.outer.providers.get(provider)), model };
    return this.#endpoint;
  }

  /** For when the user may just have mended the key. */
  forgetEndpoint(): void {
    this.#endpoint = null;
  }

  /** Reads what others have written: signals that another worker recorded, and the provider's settings. */
  async refresh(): Promise<void> {
    await this.run.log.refresh();
    const known = this.#endpoint;
    if (known) this.#endpoint = { ...known, ...(await this.outer.providers.get(known.provider.key)) };
  }

  /** Each turn counts as a step of its own, so that faults hours apart do not add up. */
  get context(): StepContext {
    return { ...this.outer, step: `${this.outer.step}/${this.session.turns.length}` };
  }

  end(ending: Ending): void {
    this.ending ??= ending;
  }

  readonly fail = (error: unknown): void => this.end({ kind: 'error', error });

  cutOff(): void {
    this.#cutOff.abort();
  }

  /** It also gives up when the stint ends. */
  async until(isTime: () => boolean): Promise<void> {
    while (!this.ending && !isTime()) await sleep(pollMs);
  }
}
