import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { processTree, signalAll } from './processes.ts';
import { until } from './service.ts';

/** A process that a test kills, freezes and starts again. Its children meet the same fate. */
export class Daemon {
  process: ChildProcess;
  /** All that it has printed since it last started. */
  log = '';
  /** What it printed before that. */
  earlierLog = '';
  private frozen: number[] = [];

  constructor(
    private readonly command: string[],
    private readonly options: SpawnOptions,
    private readonly isReady: (daemon: Daemon) => unknown,
  ) {}

  get isUp() {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  async start() {
    const [program, ...args] = this.command;
    [this.earlierLog, this.log] = [this.earlierLog + this.log, ''];
    this.process = spawn(program, args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (chunk) => (this.log += chunk));
    await until(async () => !this.isUp || (await this.isReady(this)), 200_000);
    if (!this.isUp) throw new Error(`${this.command.join(' ')} did not start:\n${this.log}`);
    return this;
  }

  async kill() {
    if (!this.isUp) return;
    const exited = once(this.process, 'exit');
    signalAll(processTree(this.process.pid), 'SIGKILL');
    await exited;
  }

  async stop() {
    const exited = once(this.process, 'exit');
    this.process.kill('SIGTERM');
    return (await exited)[0];
  }

  freeze() {
    this.frozen = processTree(this.process.pid);
    signalAll(this.frozen, 'SIGSTOP');
  }

  thaw() {
    signalAll(this.frozen.splice(0), 'SIGCONT');
  }
}
