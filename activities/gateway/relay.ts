import { EventEmitter } from 'node:events';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exit } from '../../core/agents/outcome.ts';
import { type Platform, places, runtimeCommand } from '../../core/agents/platform.ts';
import { parseJson } from '../../core/json.ts';
import { limits } from '../../core/limits.ts';
import { withDeadline } from '../awake-clock.ts';
import {
  type Backend,
  SandboxBrokenError,
  SandboxLostError,
  type SandboxSpec,
  type Shell,
} from '../sandbox/backend.ts';
import { quote } from '../sandbox/byte-strings.ts';
import { endOf } from '../sandbox/docker-streams.ts';
import { type FromRelay, fromRelaySchema, type ToRelay } from './relay-frames.ts';
import { FrameReader, framed } from './relay-framing.ts';

const startMs = 60_000;
/** A sandbox that is being removed looks alive for a moment. */
const settleMs = 1000;
const longestLine = 16 * 1024 * 1024;
const outputKept = 16 * 1024;

interface RelayEvents {
  connection: [socket: Duplex];
  line: [text: string];
}

/** The worker's end of a relay, on a shell of its own in the sandbox. */
export class Relay extends EventEmitter<RelayEvents> {
  /** How the agent ended. It rejects if the relay ends first. */
  readonly exit: Promise<Exit>;
  readonly #listening: Promise<number>;
  readonly #frames = new EventEmitter<{ listening: [port: number]; exit: [exit: Exit] }>();
  readonly #sockets = new Map<number, Duplex>();
  readonly #shell: Shell;
  #errors = '';
  #isLetGo = false;

  private constructor(shell: Shell, backend: Backend, name: string) {
    super();
    this.#shell = shell;
    const reader = new FrameReader(
      (line) => fromRelaySchema.safeParse(parseJson(line)).data,
      (frame, bytes) => this.#take(frame, bytes),
    );
    shell.stdout.on('data', (chunk: Buffer) => {
      reader.feed(chunk);
      if (reader.held > longestLine) shell.close();
    });
    shell.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#errors = endOf(this.#errors + text, 1000);
    });
    for (const stream of [shell.stdin, shell.stdout, shell.stderr]) stream.on('error', () => shell.close());
    const ended = new Promise((resolve) => shell.stdout.on('close', resolve)).then(() => this.#blame(backend, name));
    this.exit = Promise.race([new Promise<Exit>((resolve) => this.#frames.once('exit', resolve)), ended]);
    this.#listening = Promise.race([new Promise<number>((resolve) => this.#frames.once('listening', resolve)), ended]);
    this.exit.catch(() => {});
  }

  /** Gives the relay, and its address as the sandbox sees it. */
  static async start(
    backend: Backend,
    { name, user }: SandboxSpec,
    platform: Platform,
  ): Promise<{ relay: Relay; url: string }> {
    const shell = await backend.connect(name, user);
    const relay = new Relay(shell, backend, name);
    const command = runtimeCommand(platform, `${places.relay}/relay.mjs`);
    // Nothing more is written until it answers, or the shell would read that as well.
    shell.stdin.write(`cd / && umask 022 && exec ${command.map(quote).join(' ')}\n`);
    try {
      const port = await withDeadline({ ms: startMs, what: 'starting the relay' }, () => relay.#listening);
      return { relay, url: `http://127.0.0.1:${port}` };
    } catch (error) {
      relay.close();
      throw error;
    }
  }

  send(frame: ToRelay, bytes?: Buffer): void {
    const { stdin } = this.#shell;
    // A relay that has stopped reading would fill the worker's memory.
    if (stdin.writableLength > limits.gatewayHeldBytes) this.#shell.close();
    else if (stdin.writable) stdin.write(framed(frame, bytes));
  }

  /** The relay then kills the agent, if that still runs. */
  close(): void {
    this.#isLetGo = true;
    this.#shell.close();
    for (const socket of this.#sockets.values()) socket.destroy();
  }

  #take(frame: FromRelay, bytes: Buffer): void {
    if (frame.type === 'listening') this.#frames.emit('listening', frame.port);
    else if (frame.type === 'exit')
      this.#frames.emit('exit', { exitCode: frame.exitCode, output: endOf(frame.output, outputKept) });
    else if (frame.type === 'line') this.emit('line', frame.text);
    else if (frame.type === 'open') this.#accept(frame.id);
    else {
      const socket = this.#sockets.get(frame.id);
      // One stream carries every connection, so none can be told to wait.
      const unread = [...this.#sockets.values()].reduce((sum, { readableLength }) => sum + readableLength, 0);
      if (frame.type === 'close' || unread > limits.gatewayHeldBytes) socket?.destroy();
      else socket?.push(bytes);
    }
  }

  #accept(id: number): void {
    if (this.#sockets.has(id) || this.#sockets.size >= limits.gatewayConnections) {
      this.send({ type: 'close', id });
      return;
    }
    const socket: Duplex = new Duplex({
      read: () => {},
      writev: (chunks, done) => {
        this.send({ type: 'data', id }, Buffer.concat(chunks.map(({ chunk }) => chunk)));
        done();
      },
      final: (done) => {
        done();
        socket.destroy();
      },
      destroy: (_error, done) => {
        this.#sockets.delete(id);
        this.send({ type: 'close', id });
        done(null);
      },
    });
    this.#sockets.set(id, socket);
    this.emit('connection', socket);
  }

  async #blame(backend: Backend, name: string): Promise<never> {
    if (!this.#isLetGo) await sleep(settleMs);
    if (this.#isLetGo) throw new Error('the relay was closed');
    if (!(await backend.isAlive(name))) throw new SandboxLostError(`sandbox ${name} is no longer running`);
    const words = this.#errors.trim();
    throw new SandboxBrokenError(`the relay in sandbox ${name} ended${words && `: ${words}`}`);
  }
}
