/** The program that runs in the probe container: a scenario, or a look at whether the stack answers. */
import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { request as send } from 'node:http';
import { connect } from 'node:net';
import type { HttpExchange } from '../../../core/stack/outcome.ts';

export interface ProbeOrder {
  host: string;
  port: number;
  /** The `Host` header: what the server would see from a developer's own machine. */
  authority: string;
  /** A file, to which a line is added for each note. */
  record: string;
  limits: { seconds: number; requests: number; bytes: number };
  /** With neither a scenario nor a path, it only connects. */
  work: { scenario: string; seed: string } | { path: string | null };
}

/** `unusable` blames the scenario itself, before any submitted code has been heard from. */
export type ProbeNote = { exchange: HttpExchange } | { failure: string } | { unusable: string };

interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

const { host, port, authority, record, limits, work }: ProbeOrder = JSON.parse(process.env.PROBE_ORDER ?? '');
const left = { requests: limits.requests, bytes: limits.bytes };

function note(entry: ProbeNote): void {
  appendFileSync(record, `${JSON.stringify(entry)}\n`);
}

function call(method: string, path: string, headers: object, body: string | null): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const options = { host, port, method, path, agent: false, headers: { host: authority, ...headers } };
    const outgoing = send(options, async (incoming) => {
      try {
        const chunks: Buffer[] = [];
        for await (const chunk of incoming) {
          left.bytes -= chunk.length;
          if (left.bytes < 0) throw new Error(`the scenario's bodies are over the limit of ${limits.bytes} bytes`);
          chunks.push(chunk);
        }
        resolve({
          status: incoming.statusCode ?? 0,
          headers: incoming.headers,
          text: Buffer.concat(chunks).toString(),
        });
      } catch (error) {
        reject(error);
      }
    });
    const giveUp = (): void => {
      reject(new Error(`no whole answer came in ${limits.seconds} s`));
      outgoing.destroy();
    };
    setTimeout(giveUp, limits.seconds * 1000);
    outgoing.on('error', reject).end(body ?? undefined);
  });
}

async function request(
  verb: string,
  path: string,
  { json, headers = {} }: { json?: unknown; headers?: Record<string, string> } = {},
): Promise<Answer & { json: unknown }> {
  if (--left.requests < 0) throw new Error(`the scenario is over the limit of ${limits.requests} requests`);
  const sent = { method: verb.toUpperCase(), path, request: json === undefined ? null : JSON.stringify(json) };
  const body = sent.request;
  left.bytes -= Buffer.byteLength(body ?? '');
  const ofBody = body !== null && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) };
  const answer = await call(sent.method, path, { accept: '*/*', ...ofBody, ...headers }, body).catch((error: Error) => {
    note({ exchange: { ...sent, status: null, contentType: null, response: error.message } });
    throw new Error(`${sent.method} ${path}: ${error.message}`);
  });
  const contentType = answer.headers['content-type']?.toString().slice(0, 200) ?? null;
  note({ exchange: { ...sent, status: answer.status, contentType, response: answer.text } });
  try {
    return { ...answer, json: JSON.parse(answer.text) };
  } catch {
    return { ...answer, json: undefined };
  }
}

function randomFrom(seed: string): { int(min: number, max: number): number; pick<T>(list: readonly T[]): T } {
  let draws = 0;
  const int = (min: number, max: number): number => {
    const fraction = createHash('sha256').update(`${seed}/${draws++}`).digest().readUIntBE(0, 6) / 2 ** 48;
    return min + Math.floor(fraction * (max - min + 1));
  };
  return { int, pick: <T>(list: readonly T[]) => list[int(0, list.length - 1)] as T };
}

async function runScenario(file: string, seed: string): Promise<void> {
  const scenario = await import(file).then(
    (module) => module.default,
    (error) => error,
  );
  if (typeof scenario === 'function') return scenario({ request, random: randomFrom(seed) });
  note({ unusable: scenario instanceof Error ? scenario.message : 'its default export is not a function' });
}

async function look(path: string | null): Promise<void> {
  if (path !== null) {
    const { status } = await request('GET', path);
    if (status !== 200) throw new Error(`GET ${path} answered ${status}`);
    return;
  }
  await new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`no connection was made in ${limits.seconds} s`));
    connect({ host, port, timeout: limits.seconds * 1000 }, () => resolve(null))
      .on('timeout', giveUp)
      .on('error', reject);
  });
}

function fail(error: unknown): never {
  note({ failure: (error instanceof Error ? error.message : String(error)).slice(0, 2000) });
  console.error(error);
  process.exit(1);
}

process.on('uncaughtException', fail);
('scenario' in work ? runScenario(work.scenario, work.seed) : look(work.path)).then(() => process.exit(0), fail);
