import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../core/errors.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { parseJson } from '../../../core/json.ts';
import { limits } from '../../../core/limits.ts';
import type { HttpExchange } from '../../../core/stack/outcome.ts';
import { packageRoot } from '../../package-root.ts';
import { type Backend, type SandboxSpec, stackHost } from '../../sandbox/backend.ts';
import { outputText, Sandbox } from '../../sandbox/sandbox.ts';
import type { ProbeNote, ProbeOrder } from './probe-process.ts';

const program = join(packageRoot, 'dist/probe.js');
const folder = '/probe';
const lookSeconds = 10;

/** The port that the task names, and the one behind it at which the service listens. */
export interface Ports {
  outer: number;
  inner: number;
}

export interface Probed {
  /** Null if it passed. */
  failure: string | null;
  exchanges: HttpExchange[];
  output: string;
}

/** The sandbox from which a stack is called. It has Proctor's own image, and no submitted code runs in it. */
export class Probe {
  readonly #sandbox: Sandbox;
  readonly #spec: SandboxSpec;

  constructor(
    private readonly backend: Backend,
    { name, runId }: Pick<SandboxSpec, 'name' | 'runId'>,
    private readonly signal: AbortSignal,
  ) {
    const confinement = { network: false, cpus: null, memoryMb: 1024, env: {}, hidden: [] };
    this.#spec = { name, runId, image: null, workdir: folder, folders: ['/tests'], ...confinement };
    this.#sandbox = Sandbox.attach(backend, this.#spec);
  }

  /** Replaces any earlier one, and the services beside it. */
  async create(tests: readonly TreeEntry[]): Promise<void> {
    this.detach();
    (await Sandbox.create(this.backend, this.#spec)).detach();
    await this.#sandbox.upload('/tests', tests);
    await this.#sandbox.upload(folder, [
      { kind: 'file', path: 'probe.mjs', mode: 0o644, content: await readFile(program) },
    ]);
    const { exitCode } = await this.#sandbox.run({ id: 'node', command: 'node --version', timeoutMs: 60_000 });
    if (exitCode !== 0)
      throw new InputError('the default image has no Node to run scenarios; set PROCTOR_IMAGE to one that has');
  }

  /** Why the stack does not answer 200 at a path, or with no path, take a connection. Null if it does. */
  async look(ports: Ports, path: string | null): Promise<string | null> {
    const id = `look.${randomUUID()}`;
    const { failure } = await this.#run(id, ports, { path }, { request: lookSeconds, whole: 6 * lookSeconds });
    await this.#sandbox.forget([id]);
    return failure;
  }

  hasStarted(id: string): Promise<boolean> {
    return this.#sandbox.hasStarted(id);
  }

  /** Runs once for each id. After a restart of the worker, it only collects the result. */
  play(id: string, ports: Ports, { scenario, seed, seconds }: Play): Promise<Probed> {
    const work = { scenario: `/tests/${scenario}`, seed };
    return this.#run(id, ports, work, { request: limits.requestSeconds, whole: seconds });
  }

  detach(): void {
    this.#sandbox.detach();
  }

  async #run(
    id: string,
    { outer, inner }: Ports,
    work: ProbeOrder['work'],
    seconds: { request: number; whole: number },
  ): Promise<Probed> {
    const order: ProbeOrder = {
      host: stackHost,
      port: inner,
      authority: `localhost:${outer}`,
      record: `${folder}/${'scenario' in work ? id : 'look'}.jsonl`,
      limits: { seconds: seconds.request, requests: limits.scenarioRequests, bytes: limits.scenarioBytes },
      work,
    };
    const result = await this.#sandbox.run({
      id,
      command: `: >${order.record} && exec node probe.mjs`,
      env: { PROBE_ORDER: JSON.stringify(order) },
      timeoutMs: seconds.whole * 1000,
      signal: this.signal,
    });
    const file = await this.#sandbox.readFile(order.record, limits.reportBytes);
    const lines = file.kind === 'file' ? file.content.toString().split('\n') : [];
    const notes = lines.flatMap((line) => (parseJson(line) as ProbeNote | undefined) ?? []);

    const [unusable] = notes.flatMap((note) => ('unusable' in note ? note.unusable : []));
    if (unusable && 'scenario' in work) throw new InputError(`${work.scenario.slice(1)} cannot be run: ${unusable}`);
    const [thrown] = notes.flatMap((note) => ('failure' in note ? note.failure : []));
    const ending = result.ended === 'timeout' ? `stopped at the limit of ${seconds.whole} s` : 'the scenario crashed';
    return {
      failure: result.exitCode === 0 ? null : thrown || ending,
      exchanges: notes.flatMap((note) => ('exchange' in note ? note.exchange : [])),
      output: outputText(result),
    };
  }
}

export interface Play {
  /** A path in the task's tests. */
  scenario: string;
  seed: string;
  seconds: number;
}
