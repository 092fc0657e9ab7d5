import type { CheckRecord } from '../../core/check.ts';
import type { CheckDefinition } from '../../core/check-definition.ts';
import type { NewEvent } from '../../core/events.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { gradingSandbox, recordsOf } from '../../core/gradings.ts';
import { limits } from '../../core/limits.ts';
import { sandboxHistoryOf } from '../../core/sandbox-history.ts';
import { recordFor, unmetNeed } from '../../core/score.ts';
import { type CheckRef, done, hold, type Step } from '../../core/steps.ts';
import { clip } from '../../core/text.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { type Purpose, withSandbox } from '../run-sandboxes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Grader, type Verdict } from './grader.ts';
import { grade } from './kinds/index.ts';

/** Runs one check in a grading sandbox. Its first verdict stands, so a retry is never a second chance. */
export async function runCheck(context: StepContext, { check: id, snapshot }: CheckRef): Promise<Step<null>> {
  const { log, task } = context.run;
  const key = snapshot ? `snapshot/${snapshot}/${id}` : `check/${id}`;
  const check = task.checks.find((candidate) => candidate.id === id);
  if (!check || log.has(key)) return done(null);
  if (!(await mayWork(context))) return hold;

  const record = async (check: CheckRecord, output: string, ...more: NewEvent[]): Promise<Step<null>> => {
    const verdict: NewEvent = snapshot
      ? { type: 'snapshot_check', snapshot, check, output }
      : { type: 'check', check, output };
    await log.append([verdict, ...more], { key });
    return done(null);
  };
  const unmet = unmetNeed(check, recordsOf(log.events, snapshot));
  if (unmet) return record(unmet, '');

  const survival = await withSandbox(context, grading(context, snapshot), ({ sandbox }) =>
    gradeAfterEarlier(context, sandbox, check, snapshot),
  );
  const { died } = survival;
  if (died) return record(recordFor(check, 'FAIL', `the sandbox died under this check: ${died.message}`), '', died);
  const { status, detail, share, tests, output = '' } = survival.value;
  return record({ ...recordFor(check, status, detail, share), tests }, clip(output, limits.outputKeptBytes));
}

/** A check may use what an earlier one built, so a sandbox that replaces a lost one first repeats those that passed. */
async function gradeAfterEarlier(
  context: StepContext,
  sandbox: Sandbox,
  check: CheckDefinition,
  snapshot: string | undefined,
): Promise<Verdict> {
  const { task, events } = context.run;
  const { since } = sandboxHistoryOf(events, gradingSandbox(snapshot));
  for (const { id, status } of recordsOf(events.slice(0, since), snapshot)) {
    const earlier = task.checks.find((candidate) => candidate.id === id);
    if (earlier && status === 'PASS') await gradeIn(context, sandbox, earlier);
  }
  return gradeIn(context, sandbox, check);
}

async function gradeIn({ run, signal }: StepContext, sandbox: Sandbox, check: CheckDefinition): Promise<Verdict> {
  // An earlier check may have run the submission, which must neither foresee this job's record nor choose its tests.
  const job = `check.${hashOf([run.definition.salt, check.id]).slice(0, 16)}`;
  if (!(await sandbox.hasStarted(job))) {
    await sandbox.empty('/tests');
    await sandbox.upload('/tests', await run.hiddenFiles());
  }
  return grade(check, new Grader(sandbox, job, signal));
}

/** A fresh sandbox, into which nothing of the agent's crosses but the snapshot of its workspace. */
function grading(context: StepContext, snapshot: string | undefined): Purpose {
  const { task, log } = context.run;
  const { snapshots } = log.status;
  if (!snapshots) throw new Error('there is no snapshot to grade');
  return {
    sandbox: gradingSandbox(snapshot),
    session: null,
    snapshot: snapshot ?? snapshots.last,
    protect: { globs: task.protected, from: snapshots.first },
    folders: { '/tests': null, '/logs/verifier': null },
    env: task.verifierEnv,
  };
}
