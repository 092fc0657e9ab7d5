import { InputError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { awakeMs } from '../awake-clock.ts';
import { assertPlainName, SandboxBrokenError, type SandboxSpec } from './backend.ts';
import { quote } from './byte-strings.ts';
import type { Connection } from './connection.ts';
import type { Job, JobResult } from './job.ts';

const pollMs = 300;
const resultLineBytes = 256;
/** Well past the second that a job gets between SIGTERM and SIGKILL. Polls are counted, as one may be slow. */
const mostOverduePolls = 12;

/** Starts the job unless the sandbox already has it, and waits for its result. */
export async function runJob(connection: Connection, spec: SandboxSpec, job: Job): Promise<JobResult> {
  let announced = false;
  let wake = (): void => {};
  const hearEnd = (jobId: string): void => {
    if (jobId !== job.id) return;
    announced = true;
    wake();
  };
  const waitForEnd = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });

  connection.jobs.on('ended', hearEnd);
  try {
    const spentBefore = await start(connection, spec, job);
    const startedAt = awakeMs();
    const spentMs = (): number => Math.round(spentBefore + awakeMs() - startedAt);
    let { onSlow } = job;
    // The job can write to its own record, so neither its time nor its deadline rests on that alone.
    let seenRunningMs = 0;
    for (let overduePolls = 0; overduePolls < mostOverduePolls; ) {
      const leftMs = job.timeoutMs - spentMs();
      if (!announced) await waitForEnd(leftMs > 0 ? Math.min(leftMs, pollMs) : pollMs);
      announced = false;
      job.signal?.throwIfAborted();
      const polledMs = spentMs();
      const result = await poll(connection, job, polledMs);
      if (result) return { ...result, elapsedMs: Math.max(result.elapsedMs, seenRunningMs) };
      seenRunningMs = polledMs;
      if (polledMs >= job.timeoutMs) overduePolls += 1;
      onSlow?.();
      onSlow = undefined;
    }
    throw new SandboxBrokenError(`job ${job.id} could not be stopped at its time limit`);
  } finally {
    connection.jobs.off('ended', hearEnd);
  }
}

async function start(connection: Connection, spec: SandboxSpec, job: Job): Promise<number> {
  assertPlainName(job.id);
  const variables = Object.entries({ ...spec.env, ...job.env }).map(([name, value]) => {
    if (/^[A-Za-z_]\w*$/.test(name)) return quote(`${name}=${value}`);
    throw new InputError(`"${name}" cannot name an environment variable; use letters, digits and underscores`);
  });
  if (job.stdin) await connection.request({ script: `stage_input ${job.id}`, input: job.stdin });
  const script = `start_job ${job.id} ${quote(spec.workdir)} ${quote(job.command)} ${variables.join(' ')}`;
  return Math.max(0, Number.parseInt((await connection.request({ script })).toString(), 10) || 0);
}

async function poll(connection: Connection, job: Job, spentMs: number): Promise<JobResult | undefined> {
  const { id, timeoutMs, keepBytes = limits.outputKeptBytes } = job;
  const reply = await connection.request({
    script: `poll_job ${id} ${spentMs} ${Math.min(Math.ceil(timeoutMs), Number.MAX_SAFE_INTEGER)} ${keepBytes}`,
    maxBytes: keepBytes + resultLineBytes,
  });
  const lineEnd = reply.indexOf('\n');
  const line = reply.toString('latin1', 0, lineEnd);
  if (line === 'running') return undefined;

  const fields = /^(exited|timeout|output-limit|killed) (\d{1,3}) (\d{1,15}) (\d{1,15})$/.exec(line);
  if (!fields) throw new SandboxBrokenError(`the sandbox's record of job ${id} was overwritten`);
  const ended = fields[1] as JobResult['ended'];
  const outputBytes = Number(fields[3]);
  const kept = reply.subarray(lineEnd + 1);
  const headBytes = outputBytes > kept.length ? Math.ceil(kept.length / 2) : kept.length;
  return {
    exitCode: ended === 'exited' ? Number(fields[2]) : null,
    ended,
    head: kept.subarray(0, headBytes),
    tail: kept.subarray(headBytes),
    outputBytes,
    elapsedMs: Number(fields[4]),
  };
}
