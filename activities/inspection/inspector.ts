import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { quote } from '../../core/parse.ts';
import { packageRoot } from '../package-root.ts';
import type { Answer, Operations } from './inspector-process.ts';

const mostProcessorSeconds = 60;
const heapMiB = 1024;
const crashes: (string | null)[] = ['SIGSEGV', 'SIGBUS', 'SIGABRT', 'SIGTRAP', 'SIGILL'];

const program = join(packageRoot, 'dist/inspector.js');

/** The thing that was asked about used up the inspector's time, memory or stack. */
export class InspectionError extends Error {
  override readonly name: string = 'InspectionError';
}

/** Calls one of the inspector's operations. `subject` names what it is about, for an error. Await each in turn. */
export type Ask = <Name extends keyof Operations>(
  subject: string,
  name: Name,
  ...args: Parameters<Operations[Name]>
) => Promise<ReturnType<Operations[Name]>>;

/**
 * Parses and searches untrusted text in a process of its own, since native parsers can be neither interrupted nor kept
 * from overflowing their stack. The limit is on processor time: a busy machine does not change a verdict, and the
 * kernel enforces it even if the worker dies.
 */
export async function withInspector<T>(processorSeconds: number, work: (ask: Ask) => Promise<T>): Promise<T> {
  // Starting up takes a part of the first second.
  const seconds = Math.min(Math.ceil(processorSeconds) + 1, mostProcessorSeconds);
  const command = [process.execPath, `--max-old-space-size=${heapMiB}`, program];
  const child = spawn('/bin/sh', ['-c', `ulimit -c 0; ulimit -S -t ${seconds}; exec "$@"`, 'sh', ...command], {
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
    env: {},
  });
  let stderr = '';
  child.stderr?.on('data', (chunk) => {
    stderr = `${stderr}${chunk}`.slice(0, 1000);
  });

  const ended = new Promise<Answer | Error>((resolve) => {
    child.on('error', resolve);
    child.on('close', (code, signal) => {
      if (signal === 'SIGXCPU') resolve({ error: `the limit of ${seconds} s of processor time ran out` });
      else if (crashes.includes(signal)) resolve({ error: 'it is too large or too deeply nested' });
      else resolve(new Error(`the inspector ended with ${signal ?? `exit code ${code}`}: ${stderr}`));
    });
  });
  let hear = (_: Answer | Error): void => {};
  child.on('message', (answer: Answer) => hear(answer));

  const ask: Ask = async (subject, name, ...args) => {
    const answer = await new Promise<Answer | Error>((resolve) => {
      hear = resolve;
      ended.then(resolve);
      // A question that cannot be sent is answered by the end of the process.
      child.send({ name, args }, () => {});
    });
    if (answer instanceof Error) throw answer;
    if ('error' in answer) throw new InspectionError(`${quote(subject)} could not be examined: ${answer.error}`);
    return answer.value as never;
  };
  try {
    return await work(ask);
  } finally {
    child.kill('SIGKILL');
  }
}
