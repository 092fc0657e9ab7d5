import type { NewEvent } from '../../core/events.ts';
import { assignFix, smokeSeconds } from '../../core/harness/waves.ts';
import { limits } from '../../core/limits.ts';
import { done, hold, type Step, type WaveRef } from '../../core/steps.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { removeSandboxes, withSandbox } from '../run-sandboxes.ts';
import { extractedAnswer } from '../session/command-answer.ts';
import { mergeSnapshots } from '../snapshots/merge.ts';

/** Merges the work of a wave's subtasks into the run's. After a failure too, so that it is still graded. */
export async function mergeWave(context: StepContext, { wave }: WaveRef): Promise<Step<null>> {
  const { run } = context;
  const key = `wave/${wave}/merge`;
  const started = run.status.sessions.flatMap(({ wave: its, branch, subtask, snapshots }) =>
    its === wave && branch && subtask && snapshots ? { subtask, ...snapshots } : [],
  );
  const base = started[0]?.first;
  if (run.log.has(key) || !base) return done(null);

  // A rescue comes later in the list, and so replaces the session that it rescued.
  const tips = new Map(started.map(({ subtask, last }) => [subtask, last]));
  const branches = [...tips].map(([name, snapshot]) => ({ name, snapshot }));
  const merged = await mergeSnapshots(await run.snapshots(), base, branches);
  await run.appendWithSnapshot(key, () => [{ type: 'merged', wave, ...merged }]);
  return done(null);
}

/** Runs the task's smoke command on a wave's merged work. Gives the session that is to fix it, if it needs one. */
export async function checkMerge(context: StepContext, { wave }: WaveRef): Promise<Step<string | null>> {
  const { run } = context;
  const { log, task } = run;
  const [smokeKey, fixKey] = [`wave/${wave}/smoke`, `wave/${wave}/fix`];
  const isSettled = log.has(fixKey) || log.has(`wave/${wave + 1}`) || run.status.error;
  if (!isSettled) {
    if (!(await mayWork(context))) return hold;
    if (task.smoke && !log.has(smokeKey)) await log.append(await smoke(context, wave, task.smoke), { key: smokeKey });
    await removeSandboxes(context);
    const fix = assignFix(run, wave);
    const phase: NewEvent[] = run.status.phase === 'dispatch' ? [] : [{ type: 'phase', phase: 'dispatch' }];
    if (fix) await log.append([...phase, fix], { key: fixKey });
  }
  return done(run.status.sessions.find((session) => session.wave === wave && session.kind === 'fix')?.id ?? null);
}

/** In a sandbox of its own, so that what the command builds never becomes part of the work. */
async function smoke(context: StepContext, wave: number, command: string): Promise<NewEvent[]> {
  const { run, signal } = context;
  const { snapshots } = run.status;
  const seconds = smokeSeconds(run, wave);
  if (seconds <= 0) return [];

  const purpose = {
    sandbox: `smoke-${wave}`,
    session: null,
    snapshot: snapshots?.last ?? null,
    folders: {},
    access: run.task.agent,
    env: {},
  };
  await removeSandboxes(context, { except: purpose.sandbox });
  const job = { id: 'smoke', command, timeoutMs: seconds * 1000, keepBytes: limits.outputSearchedBytes, signal };
  const survival = await withSandbox(context, purpose, ({ sandbox }) => sandbox.run(job));
  if (survival.died) {
    const output = `[the sandbox died: ${survival.died.message}]`;
    return [{ type: 'smoke', wave, command, passed: false, output, seconds: 0 }, survival.died];
  }
  const answer = extractedAnswer(survival.value, 'its time limit', null);
  return [{ type: 'smoke', wave, command, passed: !answer.isError, output: answer.text, seconds: answer.seconds }];
}
