import { estimateTokens } from '../../core/compaction/size.ts';
import { type ToolCall, toolCallsOf } from '../../core/conversation.ts';
import { type ChosenModel, defineRun, type RunRequest } from '../../core/define-run.ts';
import type { NewEvent, RunEvent, StopReason, StoredEvent } from '../../core/events.ts';
import type { Subtask } from '../../core/harness/plan.ts';
import { assignRescue } from '../../core/harness/rescue.ts';
import { assignWave, planOf } from '../../core/harness/waves.ts';
import { checkpointEvents, questionFor } from '../../core/judge/checkpoint.ts';
import { newProviderSchema } from '../../core/provider.ts';
import { resolveSpec } from '../../core/resolve-spec.ts';
import type { RunDefinition, RunRecord } from '../../core/run.ts';
import { type RunSpecInput, runSpecSchema } from '../../core/run-spec.ts';
import { applyEvent, initialStatus } from '../../core/run-status.ts';
import { type Session, sessionOf } from '../../core/session.ts';
import type { Task } from '../../core/tasks/task.ts';
import { parseTaskFile } from '../../core/tasks/task-file.ts';
import { readToolCall, toolNamesFor, toolsFor } from '../../core/tools.ts';
import { transcriptOf } from '../../core/transcript.ts';
import { turnEnding } from '../../core/turn-ending.ts';
import type { Metering } from '../../core/usage.ts';

export type Options = Partial<RunSpecInput>;
export type Call = Pick<ToolCall, 'name' | 'input'>;

export const bash: Call = { name: 'bash', input: { command: 'make' } };
export const finish: Call = { name: 'finish', input: { status: 'done', summary: 'It works.' } };

/** What every model call costs: 100 tokens, 2 seconds and a cent. A tool call takes a second. */
export const metering: Metering = {
  usage: { inputTokens: 90, cachedTokens: 0, cacheWriteTokens: 0, outputTokens: 10 },
  seconds: 2,
  usd: 0.01,
  charged: { tokens: 100, usd: 0.01 },
};

export function subtasks(deps: Record<string, string[]>): Subtask[] {
  return Object.entries(deps).map(([id, deps]) => ({ id, deps, goal: `Build ${id}.`, criterion: `${id} works.` }));
}

export function taskWith(fields: Partial<Task> = {}): Task {
  const facts = { name: 'task', digest: 'digest', instruction: 'Do it.', plan: null, hasSolution: true, cheats: [] };
  return { ...parseTaskFile('[proctor]', 'task.toml'), ...facts, ...fields };
}

/** The model's window is 32,000 tokens. */
export function definitionOf(options: Options, task = taskWith(), origin?: RunRequest['origin']): RunDefinition {
  const spec = resolveSpec(runSpecSchema.parse({ task: task.name, model: 'test/a', ...options }), task);
  const choose = (name: string): ChosenModel => ({
    provider: newProviderSchema.parse({ key: 'test', baseUrl: 'http://model.invalid/v1' }),
    model: name.replace('test/', ''),
    settings: { contextWindow: 32_000, quantization: null, prices: { input: 1, output: 1 } },
  });
  const models = { model: spec.model ? choose(spec.model) : null, judge: spec.judge ? choose(spec.judge.model) : null };
  const image = { backend: 'docker', backendNote: null, image: null, imageId: null } as const;
  const sandbox = {
    ...image,
    workdir: '/app',
    network: false,
    limitsEnforced: true,
    verifier: 'fresh',
    stateful: false,
    unenforced: [],
  };
  const identity = { id: 'run', salt: 'salt', proctorVersion: '1', now: new Date(0) };
  return defineRun({ ...identity, ...models, spec, task, sandbox, origin });
}

/** A run in memory. Each method commits what the activity of that step would, by the same rules. */
export class TestRun implements RunRecord {
  readonly definition: RunDefinition;
  readonly task: Task;
  readonly log: StoredEvent[] = [];
  readonly events: RunEvent[] = [];
  status = initialStatus;

  constructor(options: Options = {}, task: Partial<Task> = {}) {
    this.task = taskWith(task);
    this.definition = definitionOf(options, this.task);
  }

  /** A run of a reference plan, before its first wave. */
  static planned(deps: Record<string, string[]>, options: Options = {}): TestRun {
    const run = new TestRun(
      { harness: 'parallel', plan: { source: 'reference' }, ...options },
      { plan: subtasks(deps) },
    );
    return run.append({ type: 'planned', plan: planOf(run) });
  }

  load(entries: readonly StoredEvent[]): this {
    this.log.push(...entries);
    this.events.push(...entries.map(({ event }) => event));
    this.status = entries.map(({ event }) => event).reduce(applyEvent, this.status);
    return this;
  }

  append(...events: NewEvent[]): this {
    const first = this.events.length + 1;
    return this.load(
      events.map((event, index) => ({
        key: index === 0 ? `step-${first}` : null,
        event: { seq: first + index, at: '2025-01-01T00:00:00.000Z', ...event },
      })),
    );
  }

  /** Commits the events, and starts each session that they assign. */
  start(...events: (NewEvent | null)[]): this {
    this.append(...events.filter((event) => event !== null));
    for (const event of events) {
      if (event?.type !== 'session_assigned') continue;
      this.append({
        type: 'session_started',
        session: event.session,
        system: 'Work.',
        snapshot: event.from ?? 'start',
      });
    }
    return this;
  }

  wave(wave = 1): this {
    return this.start(...assignWave(this, wave));
  }

  rescue(id: string): this {
    return this.start(...assignRescue(this, id));
  }

  session(id: string): Session {
    return sessionOf(this.events, id);
  }

  reply(id: string, calls: Call[] = [bash], fields: Partial<NewEvent<'reply'>> = {}): this {
    const session = this.session(id);
    const turn = session.turns.length + 1;
    const tools = toolsFor(this.definition, session.assignment.kind);
    const tokens = estimateTokens(transcriptOf(session, this.definition), tools);
    return this.append({
      type: 'reply',
      session: id,
      turn,
      runTurn: this.status.turn + 1,
      parts: calls.map((call, index) => ({ type: 'tool-call', id: `call-${turn}-${index}`, ...call })),
      ...metering,
      ...{ finishReason: null, servedModel: null, tokensPerSecond: null },
      ...{ interventions: session.unread, contextTokens: tokens, estimatedTokens: tokens },
      ...fields,
    });
  }

  results(id: string, { output = 'ok', snapshot }: { output?: string; snapshot?: string } = {}): this {
    const session = this.session(id);
    const offered = toolNamesFor(this.definition.spec, session.assignment.kind);
    const results = toolCallsOf(session.turns.at(-1)?.reply.parts ?? []).map((call) => {
      const read = readToolCall(call, offered);
      const result = { id: call.id, name: call.name, text: output, isError: false, seconds: 1 };
      return 'problem' in read ? { ...result, text: read.problem, isError: true, invalid: true as const } : result;
    });
    return this.append(...turnEnding(this, id, { results, snapshot: snapshot ?? session.snapshot ?? 'start' }));
  }

  turn(id: string, calls?: Call[], outcome?: Parameters<TestRun['results']>[1]): this {
    return this.reply(id, calls).results(id, outcome);
  }

  judge(id: string, text: string): this {
    const session = this.session(id);
    return this.append(...checkpointEvents(this, session, questionFor(this, session, ''), { text, call: metering }));
  }

  intervene(message: string, to: string | null = null): this {
    return this.append({ type: 'intervention', message, to });
  }

  end(session: string, stopReason: StopReason): this {
    return this.append({ type: 'session_ended', session, stopReason, detail: `out of ${stopReason}` });
  }

  /** What a session's next request says as the user, after its first message. */
  told(id: string): string[] {
    const messages = transcriptOf(this.session(id), this.definition);
    return messages.flatMap((message) => (message.role === 'user' ? message.text : [])).slice(1);
  }
}
