import { randomUUID } from 'node:crypto';
import type { Note } from '../../core/agents/launches.ts';
import type { Refusal } from '../../core/agents/outcome.ts';
import { charactersPerToken } from '../../core/compaction/size.ts';
import { type Reply, toolCallsOf } from '../../core/conversation.ts';
import { endedTurns, type StoredReply } from '../../core/gateway/turns.ts';
import { limits } from '../../core/limits.ts';
import { meter, speedOf } from '../../core/meter.ts';
import type { Mailbox } from '../agents/external/mailbox.ts';
import type { Stint } from '../agents/external/stint.ts';
import type { TurnKeeper } from '../agents/external/turn-keeper.ts';
import { awakeMs } from '../awake-clock.ts';
import { answerFailure, type NoReply } from '../call-model.ts';
import type { Endpoint } from '../models/ask-model.ts';
import { type Forwarded, forward } from './forward.ts';
import { Gate, type Visit } from './gate.ts';
import { type Call, sendError, sendJson } from './serve.ts';

type Failure = Extract<Forwarded, { kind: 'failure' }> & { askedAt: number };

interface Sent {
  notes: Note[];
  warnings: string[];
  characters: number;
  seconds: number;
}

/** The snapshot lets the call leave first, which it would otherwise delay. */
const headStartMs = 20;

/** Answers the model calls of one launch: from the log if that has the reply, and else from the provider. */
export class Gateway {
  readonly #gate: Gate;
  readonly #visits = new Map<Visit, Promise<void>>();
  /** Replies that were paid for, and that this launch has not been given. */
  #owed: StoredReply[];
  readonly #replayed = new Set<number>();
  #rejections = 0;
  #lastCallAt = awakeMs();
  #setback: { at: number; kind: string; outcome: Promise<NoReply> } | null = null;

  constructor(
    private readonly stint: Stint,
    private readonly keeper: TurnKeeper,
    private readonly mailbox: Mailbox,
  ) {
    this.#gate = new Gate(stint);
    this.#owed = keeper.openTurns;
  }

  /** How long the agent has gone without a call. */
  get silentSeconds(): number {
    return this.#visits.size > 0 ? 0 : (awakeMs() - this.#lastCallAt) / 1000;
  }

  /** It resolves when the call is over, and never rejects. */
  answer(call: Call): Promise<void> {
    const { cli, fail } = this.stint;
    const thread = cli?.threadOf({ headers: call.headers, body: call.request.body }) ?? 'main';
    const position = (): string => call.request.position(cli !== null);
    const visit: Visit = { ...call, thread, position, keep: async () => {}, waitedSeconds: 0 };
    const served = this.#serve(visit)
      .catch(fail)
      .finally(() => {
        if (!call.response.writableEnded) call.response.destroy();
        this.#visits.delete(visit);
        this.#lastCallAt = awakeMs();
      });
    this.#visits.set(visit, served);
    return served;
  }

  async turnAway(by: 'gateway' | 'provider', refusal: Refusal): Promise<void> {
    const { stint } = this;
    if (stint.ending) return;
    stint.refusal = refusal;
    if (++this.#rejections >= limits.rejectedCalls) {
      const detail = `${this.#rejections} calls in a row were rejected: ${refusal.message}`;
      stint.end({ kind: 'stop', stop: { stopReason: refusal.kind === 'context' ? 'context' : 'blocked', detail } });
    }
    await stint.run.log.append([{ type: 'refused', session: stint.id, by, message: refusal.message }]);
  }

  /** Commits the turns that the calls under way show to be over. */
  async keep(): Promise<void> {
    await Promise.all([...this.#visits.keys()].map(({ keep }) => keep()));
  }

  /** Once the stint has ended, this waits only for what is at the provider, which is being paid for. */
  async settle(): Promise<void> {
    await Promise.all(this.#visits.values());
  }

  async #serve(visit: Visit): Promise<void> {
    // An agent that hangs up and asks again is given the reply that was on its way. A CLI's main thread makes one call at a
    // time, so there a second one shows the hang-up even before the connection does. Codex does this when it is steered.
    const isSerial = this.stint.cli !== null && visit.thread === 'main';
    const twins = [...this.#visits].filter(
      ([other]) => (isSerial || other.response.destroyed) && isSameCall(other.thread, other.position(), visit),
    );
    if (twins.length > 0) await Promise.all(twins.map(([, served]) => served));
    if (this.stint.ending) return;
    const owed = [...this.#owed, ...(isSerial ? this.#unanswered() : [])].find(
      ({ exchange }) =>
        exchange?.wire === visit.request.wire.name && isSameCall(exchange.thread, exchange.position, visit),
    );
    if (visit.thread === 'main') this.mailbox.notice(visit.request);
    visit.keep = this.#endTurns(visit, owed);
    const timer = setTimeout(visit.keep, headStartMs);
    try {
      if (owed) await this.#replay(visit, owed);
      else while (await this.#tryProvider(visit));
    } finally {
      clearTimeout(timer);
      await visit.keep();
    }
  }

  /** Replies whose tool calls a CLI has yet to answer. One that it passes over twice is of no use to it. */
  #unanswered(): StoredReply[] {
    return this.keeper.openTurns.filter(
      (reply) => toolCallsOf(reply.parts).length > 0 && !this.#replayed.has(reply.turn),
    );
  }

  #endTurns({ request, thread, response }: Visit, replayed: StoredReply | undefined): Visit['keep'] {
    const { stint, keeper } = this;
    const isMain = thread === 'main';
    // An agent that asks for something else has gone another way.
    const forsaken = isMain && !replayed ? this.#owed.splice(0) : [];
    const open = keeper.openTurns.filter((reply) => reply !== replayed && !this.#owed.includes(reply));
    this.#owed = this.#owed.filter((reply) => reply !== replayed);
    if (replayed) this.#replayed.add(replayed.turn);
    const isAbandoned = (reply: StoredReply): boolean =>
      forsaken.includes(reply) || (stint.cli !== null && isMain && reply.exchange?.thread === 'main');
    const commit = keeper.claim(endedTurns(open, request.items, isAbandoned), isMain ? request.newestResult : null);
    return () =>
      commit().catch((error) => {
        stint.fail(error);
        response.destroy();
      });
  }

  async #replay({ request, response, keep }: Visit, { exchange }: StoredReply): Promise<void> {
    const { answer = {} } = exchange ?? {};
    await keep();
    this.stint.refusal = null;
    if (request.body.stream !== true) return sendJson(response, 200, answer);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(request.wire.answers.stream(answer));
  }

  /** Says whether to try again. */
  async #tryProvider(visit: Visit): Promise<boolean> {
    const { stopwatch, signal, context } = this.stint;
    const stillWanted = async (): Promise<boolean> => this.#gate.isStillOpen(visit);
    const outcome = await this.#gate.pass(visit, async () => {
      const endpoint = await this.stint.endpoint();
      const ask = (): Promise<Failure | 'answered'> => stopwatch.while('asking', () => this.#ask(visit, endpoint));
      return (
        (await stopwatch.while('held', () => context.slots.use(endpoint.provider, { signal, stillWanted }, ask))) ??
        'overtaken'
      );
    });
    if (outcome === null || outcome === 'answered') return false;
    return outcome === 'overtaken' || stopwatch.while('held', () => this.#answerFailure(visit, outcome));
  }

  async #ask(visit: Visit, endpoint: Endpoint): Promise<Failure | 'answered'> {
    const { stint } = this;
    const { request, thread, keep } = visit;
    const { sampling = {}, seed } = stint.run.definition.spec;
    const { insertions, notes } = thread === 'main' ? this.mailbox.enclose(request) : { insertions: [], notes: [] };
    const pins = { model: endpoint.model, providerWire: endpoint.provider.wire, sampling, seed };
    const upstream = written(() => request.upstream(pins, insertions));
    if (!upstream) {
      const message = 'the request is nested too deeply';
      await this.turnAway('gateway', { kind: 'rejected', message });
      sendError(visit.response, 400, 'invalid_request_error', message);
      return 'answered';
    }
    const { body, warnings } = upstream;
    const start = awakeMs();
    const forwarded = await forward({ call: visit, endpoint, body, mayAct: keep, signal: stint.signal });
    const ms = awakeMs() - start;
    if (forwarded.kind === 'failure') {
      stint.stopwatch.refund(ms);
      if (forwarded.said) await this.#chargeForPart(forwarded, body.length);
      return { ...forwarded, askedAt: start };
    }

    await keep();
    const stored = await this.#store(visit, forwarded, {
      notes,
      warnings,
      characters: body.length,
      seconds: ms / 1000,
    });
    if (visit.response.destroyed) this.#owed.push(stored);
    else forwarded.finish();
    [stint.refusal, this.#rejections] = [null, 0];
    return 'answered';
  }

  /** The agent is given the end of a reply only after this, so it never acts on one that a crash could lose. */
  async #store(
    visit: Visit,
    { reply, answer }: Extract<Forwarded, { kind: 'reply' }>,
    sent: Sent,
  ): Promise<StoredReply> {
    const { stint } = this;
    const { run, id, cli } = stint;
    const { request, thread } = visit;
    const position = visit.position();
    const { notes, warnings } = sent;
    const estimatedTokens = Math.ceil(sent.characters / charactersPerToken);
    const guidance = notes.flatMap(({ turn }) => turn ?? []);
    const anchor = !cli && notes.length > 0 ? request.anchor() : null;
    const exchange = { wire: request.wire.name, thread, inputs: request.inputs(), guidance, anchor, position, answer };
    const facts = {
      ...reply,
      ...(warnings.length > 0 && { warnings }),
      ...meter(reply, run.definition.provenance.prices, estimatedTokens),
      seconds: stint.stopwatch.lap(),
      interventions: notes.flatMap(({ seq }) => seq ?? []),
      contextTokens: reply.usage?.inputTokens ?? estimatedTokens,
      estimatedTokens,
      tokensPerSecond: speedOf(reply.usage, sent.seconds),
      exchange,
    };
    let turn = 0;
    await run.log.append(
      () => {
        turn = stint.session.turns.length + 1;
        return [{ type: 'reply', session: id, turn, runTurn: run.status.turn + 1, ...facts }];
      },
      { key: `${id}/reply/${randomUUID()}` },
    );
    const stored = stint.session.turns[turn - 1];
    if (!stored) throw new Error(`turn ${turn} was not stored`);
    return stored.reply;
  }

  /** The provider bills a stream that breaks off, and the agent has read it. */
  async #chargeForPart({ failure: { message }, said }: Omit<Failure, 'askedAt'>, characters: number): Promise<void> {
    const { run, id } = this.stint;
    const part: Pick<Reply, 'usage' | 'parts'> = { usage: null, parts: [{ type: 'text', text: said }] };
    const { charged } = meter(part, run.definition.provenance.prices, Math.ceil(characters / charactersPerToken));
    await run.log.append([{ type: 'refused', session: id, by: 'provider', message, charged }], {
      key: `${id}/part/${randomUUID()}`,
    });
  }

  /** What the agent can mend is passed on to it. The rest is waited out here, at no cost to its budget or its retries. */
  async #answerFailure(visit: Visit, { failure, passOn, askedAt }: Failure): Promise<boolean> {
    const { stint } = this;
    const { kind, message } = failure;
    await visit.keep();
    stint.forgetEndpoint();
    if (kind === 'context' || kind === 'rejected') {
      await this.turnAway('provider', { kind, message });
      passOn?.();
      return false;
    }
    // Calls that were at the provider together have met one fault, which must not use up all of a step's attempts.
    if (!this.#setback || this.#setback.at < askedAt || this.#setback.kind !== kind)
      this.#setback = { at: awakeMs(), kind, outcome: answerFailure(stint.context, failure) };
    const outcome = await this.#setback.outcome;
    if (outcome.kind === 'later') await this.#gate.backOff(visit, outcome.step);
    // Half a reply cannot be taken back, so the agent must ask again itself.
    if (visit.response.headersSent) stint.refusal = { kind: 'away', message };
    return !visit.response.headersSent;
  }
}

/** Null if the body overflows the stack, which is the agent's fault and must not pass for Proctor's. */
function written(make: () => { body: object; warnings: string[] }): { body: string; warnings: string[] } | null {
  try {
    const { body, warnings } = make();
    return { body: JSON.stringify(body), warnings };
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

function isSameCall(thread: string, position: string, visit: Visit): boolean {
  return thread === visit.thread && position === visit.position();
}
