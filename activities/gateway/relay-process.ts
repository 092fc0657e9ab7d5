/**
 * The program that runs inside an external agent's sandbox. It starts the agent, and carries the connections to its
 * loopback port over its own standard streams, so the sandbox needs no network. It can import no package.
 */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { FromRelay, Program, ToRelay } from './relay-frames.ts';
import { FrameReader, framed } from './relay-framing.ts';

const outputKept = 16 * 1024;
const longestLine = 4 * 1024 * 1024;
const graceMs = 2000;

const sockets = new Map<number, Socket>();
let agent: ChildProcessWithoutNullStreams | undefined;
let connections = 0;

function send(frame: FromRelay, bytes?: Buffer): void {
  process.stdout.write(framed(frame, bytes));
}

function carry(socket: Socket): void {
  const id = ++connections;
  sockets.set(id, socket.setNoDelay());
  send({ type: 'open', id });
  socket.on('data', (bytes) => send({ type: 'data', id }, bytes));
  socket.on('error', () => socket.destroy());
  socket.on('close', () => sockets.delete(id) && send({ type: 'close', id }));
}

function start({ command, env, cwd, listensFor }: Program): void {
  // When memory runs out, the kernel is to end the agent's processes and not the relay.
  const wrapper = `{ echo 500 >/proc/self/oom_score_adj; } 2>/dev/null; cd "$0" && exec "$@"${listensFor ? '' : ' </dev/null'}`;
  const child = spawn('/bin/sh', ['-c', wrapper, cwd, ...command], {
    env: withoutProxy({ ...process.env, ...env }),
    detached: true,
  });
  agent = child;
  let [output, partial] = ['', ''];
  const keep = (text: string): void => {
    output = (output + text).slice(-outputKept);
  };
  const wanted = listensFor === null ? null : new RegExp(listensFor);
  child.stderr.setEncoding('utf8').on('data', keep);
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (!wanted) return keep(text);
    const lines = (partial + text).split('\n');
    partial = (lines.pop() ?? '').slice(0, longestLine);
    for (const line of lines.filter((each) => wanted.test(each))) {
      keep(`${line}\n`);
      send({ type: 'line', text: line.slice(0, longestLine) });
    }
  });
  child.stdin.on('error', () => {});

  const report = (exitCode: number | null): void => {
    if (agent) send({ type: 'exit', exitCode, output });
    agent = undefined;
  };
  child.on('error', (error) => {
    keep(error.message);
    report(126);
  });
  child.on('close', report);
  // What it left in the background may hold its streams open for good.
  child.on('exit', (exitCode) => setTimeout(report, 200, exitCode));
}

/** An image's proxy could not reach this port. */
function withoutProxy(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return env;
  const direct = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, no_proxy: direct, NO_PROXY: direct };
}

function signal(name: NodeJS.Signals): void {
  try {
    if (agent?.pid) process.kill(-agent.pid, name);
  } catch {
    // It has just ended.
  }
}

function obey(frame: ToRelay, bytes: Buffer): void {
  if (frame.type === 'spawn') start(frame);
  else if (frame.type === 'data') sockets.get(frame.id)?.write(bytes);
  else if (frame.type === 'close') sockets.get(frame.id)?.end();
  else if (frame.type === 'stop') {
    signal('SIGTERM');
    setTimeout(signal, graceMs, 'SIGKILL');
  } else if (frame.text === null) agent?.stdin.end();
  else agent?.stdin.write(frame.text);
}

/** Without a worker, an agent could only spoil the files that it is to resume from. */
function abandon(): never {
  signal('SIGKILL');
  process.exit();
}

process.stdout.on('error', abandon);
const reader = new FrameReader<ToRelay>(JSON.parse, obey);
process.stdin.on('data', (chunk: Buffer) => reader.feed(chunk));
process.stdin.on('end', abandon).on('error', abandon);
const server = createServer(carry).listen(0, '127.0.0.1', () =>
  send({ type: 'listening', port: (server.address() as AddressInfo).port }),
);
