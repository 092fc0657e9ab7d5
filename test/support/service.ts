import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { stringify as toToml } from 'smol-toml';
import { afterAll, beforeAll, vi } from 'vitest';
import type { Backend } from '../../activities/sandbox/backend.ts';
import { packFolder } from '../../activities/tasks/pack-folder.ts';
import { Client } from '../../api/client.ts';
import { loadConfig } from '../../infra/config.ts';
import { findProgram } from '../../infra/programs.ts';
import { Sandboxes } from '../../infra/sandboxes.ts';
import { type Script, type ScriptedRequest, serveScriptedModel } from '../../infra/scripted-model.ts';
import { readServiceFile, type ServiceFile } from '../../infra/service-file.ts';
import { bin, Home } from './home.ts';
import { processTree, signalAll } from './processes.ts';

export const until = <T>(look: () => T | Promise<T>, timeout = 30_000) => vi.waitUntil(look, { timeout, interval: 25 });

/** A real `proctor serve`, with its own Temporal server and database. */
export class TestService extends Home {
  process: ChildProcess;
  client: Client;
  file: ServiceFile;
  /** All that it has printed. */
  log = '';
  /** How long a run is waited for. */
  runMs = 110_000;
  args = ['serve'];
  private readonly closers: (() => Promise<unknown>)[] = [];
  private tasks = 0;

  static async start(env = {}) {
    const service = new TestService(env);
    await service.start();
    return service;
  }

  async start() {
    const child = spawn(process.execPath, [bin, ...this.args], { env: this.env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.process = child;
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (this.log += chunk));
    await until(() => readServiceFile(this.path)?.pid === child.pid || child.exitCode !== null, 200_000);
    if (child.exitCode !== null) throw new Error(`the service did not start:\n${this.log}`);
    this.file = readServiceFile(this.path);
    this.client = new Client(this.file.url, this.token);
  }

  get token() {
    return readFileSync(join(this.path, 'token'), 'utf8').trim();
  }

  /** With `tree`, its servers die in the same instant, and so do the bubblewrap sandboxes that it started. */
  async kill({ tree = false } = {}) {
    const exited = once(this.process, 'exit');
    signalAll(tree ? processTree(this.process.pid) : [this.process.pid], 'SIGKILL');
    await exited;
  }

  async stop() {
    const exited = once(this.process, 'exit');
    this.process.kill('SIGTERM');
    return (await exited)[0];
  }

  async dispose() {
    if (this.process.exitCode !== null || this.process.signalCode !== null) await this.start();
    for (const { id, endedAt } of (await this.client.runs()).items) if (!endedAt) await this.cancel(id);
    await this.closeAll();
    await this.stop();
    this.remove();
  }

  protected async closeAll() {
    await Promise.all(this.closers.map((close) => close()));
  }

  /** Registers a scripted model, and gives its name and the requests that it receives. */
  async model(script: Script, provider = {}) {
    const requests: ScriptedRequest[] = [];
    const server = await serveScriptedModel((request) => {
      requests.push(request);
      return script(request);
    });
    this.closers.push(server.close);
    const key = `scripted-${server.port}`;
    await this.client.addProvider({ key, baseUrl: server.baseUrl, scripted: true, ...provider });
    return { name: `${key}/model`, key, requests, server };
  }

  /** Stores a task with the given `[proctor]` table, or else one check that always passes, and gives its digest. */
  async task(proctor = {}, files = {}) {
    const toml = toToml({ proctor: { checks: [{ id: 'runs', kind: 'command', run: 'true' }], ...proctor } });
    return this.upload(
      this.folder(`task-${++this.tasks}`, { 'task.toml': toml, 'instruction.md': 'Do the work.', ...files }),
    );
  }

  async upload(folder: string) {
    return (await this.client.uploadTask(await packFolder(folder))).digest;
  }

  async submit(spec) {
    return (await this.client.submit({ task: spec.task ?? (await this.task()), ...spec })).id;
  }

  /** Runs a spec to its end. */
  async run(spec) {
    return this.ended(await this.submit(spec));
  }

  async ended(id: string, timeout = this.runMs) {
    await vi.waitUntil(async () => (await this.client.run(id)).endedAt, { timeout, interval: 100 });
    return this.client.run(id);
  }

  async cancel(id: string) {
    await this.client.control(id, 'cancel');
    return this.ended(id);
  }

  async events(id: string, type?: string) {
    const events = [];
    for (let after = '0'; after !== null; ) {
      const page = await this.client.events(id, { after, limit: 1000 });
      events.push(...page.items);
      after = page.next;
    }
    return events.filter((event) => type === undefined || event.type === type);
  }

  /** Waits for the run's `count`th event of a type. */
  event(id: string, type: string, count = 1) {
    return until(async () => (await this.events(id, type))[count - 1]);
  }

  /** Every tool result of a run, in order. */
  async results(id: string) {
    return (await this.events(id, 'results')).flatMap((event) => event.results);
  }

  /** The run's sandboxes, as its backend sees them. */
  async sandboxes(id: string): Promise<{ names: string[]; backend: Backend }> {
    const [{ worker }] = await this.events(id, 'admitted');
    const config = loadConfig(this.env);
    const owner = { installation: worker.split('-')[0], worker, folder: this.path };
    const backend = await new Sandboxes(config, owner, () => {}).backend(config.sandbox);
    return { backend, names: (await backend.list()).filter(({ runId }) => runId === id).map(({ name }) => name) };
  }

  temporal(): TemporalClient {
    const connection = Connection.lazy({ address: this.file.temporalAddress });
    this.closers.push(() => connection.close());
    return new TemporalClient({ connection });
  }

  /** Temporal's own command line, against this service's server. */
  async temporalCli(...args: string[]) {
    const options = { env: { HOME: this.scratch, TEMPORAL_ADDRESS: this.file.temporalAddress } };
    return promisify(execFile)(await findProgram('temporal'), args, options);
  }
}

/** A service that is up for all the tests of a file. */
export function serviceForFile(env = {}): TestService {
  const service = new TestService(env);
  beforeAll(() => service.start());
  afterAll(() => service.dispose());
  return service;
}
