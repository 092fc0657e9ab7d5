import type { CheckDefinition } from '../../core/check-definition.ts';
import type { NewEvent } from '../../core/events.ts';
import { limits } from '../../core/limits.ts';
import { recordFor, unmetNeed } from '../../core/score.ts';
import { done, hold, type RunRef, type Step } from '../../core/steps.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { type Purpose, withSandbox } from '../run-sandboxes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Grader, type Verdict } from './grader.ts';
import { grade } from './kinds/index.ts';

/** Runs one check in the grading sandbox. Its first verdict stands, so a retry is never a second chance. */
export async function runCheck(context: StepContext, { check: id }: RunRef & { check: string }): Promise<Step<null>> {
  const { log, task } = context.run;
  const key = `check/${id}`;
  const check = task.checks.find((candidate) => candidate.id === id);
  if (!check || log.has(key)) return done(null);
  if (!(await mayWork(context))) return hold;

  const unmet = unmetNeed(check, log.status.checks);
  await log.append(unmet ? [{ type: 'check', check: unmet, output: '' }] : await gradeInSandbox(context, check), {
    key,
  });
  return done(null);
}

async function gradeInSandbox(context: StepContext, check: CheckDefinition): Promise<NewEvent[]> {
  const survival = await withSandbox(context, grading(context), ({ sandbox }) => gradeIn(context, sandbox, check));
  if (survival.died) {
    const record = recordFor(check, 'FAIL', `the sandbox died under this check: ${survival.died.message}`);
    return [{ type: 'check', check: record, output: '' }, survival.died];
  }
  const { status, detail, share, tests, output = '' } = survival.value;
  return [{ type: 'check', check: { ...recordFor(check, status, detail, share), tests }, output: shorten(output) }];
}

function gradeIn({ run, signal }: StepContext, sandbox: Sandbox, check: CheckDefinition): Promise<Verdict> {
  return grade(check, new Grader(sandbox, `check.${run.task.checks.indexOf(check)}`, signal));
}

/** A fresh sandbox, into which nothing of the agent's crosses but the snapshot of its workspace. */
function grading(context: StepContext): Purpose {
  const { task, log } = context.run;
  const { snapshots } = log.status;
  if (!snapshots) throw new Error('there is no snapshot to grade');
  return {
    session: null,
    snapshot: snapshots.last,
    protect: { globs: task.protected, from: snapshots.first },
    folders: { '/tests': 'tests', '/logs/verifier': null },
    env: task.verifierEnv,
    // A check may use what an earlier one built, so a sandbox that replaces a lost one repeats those that passed.
    async prepare(sandbox) {
      for (const { id, status } of log.status.checks) {
        const check = task.checks.find((candidate) => candidate.id === id);
        if (check && status === 'PASS') await gradeIn(context, sandbox, check);
      }
    },
  };
}

function shorten(output: string): string {
  const half = limits.outputKeptBytes / 2;
  if (output.length <= 2 * half) return output;
  const omitted = `[${output.length - 2 * half} characters omitted]`;
  return `${output.slice(0, half)}\n${omitted}\n${output.slice(-half)}`.toWellFormed();
}
