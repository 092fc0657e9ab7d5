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
import { defend } from './defences.ts';
import { Grader, type Verdict } from './grader.ts';
import { installHiddenFiles } from './hidden-files.ts';
import { grade } from './kinds/index.ts';
import { Submission } from './submission.ts';

/** Runs one check in a grading sandbox. Its first verdict stands, so a retry is never a second chance. */
export async function runCheck(context: StepContext, { check: id, snapshot }: CheckRef): Promise<Step<null>> {
  const { log, task } = context.run;
  const key = snapshot ? `snapshot/${snapshot}/${id}` : `check/${id}`;
  const check = task.checks.find((candidate) => candidate.id === id);
  if (!check || log.has(key)) return done(null);
  if (!(await mayWork(context))) return hold;

  const record = async (found: Omit<NewEvent<'check'>, 'type'>, ...more: NewEvent[]): Promise<Step<null>> => {
    const verdict: NewEvent = snapshot ? { type: 'snapshot_check', snapshot, ...found } : { type: 'check', ...found };
    await log.append([verdict, ...more], { key });
    return done(null);
  };
  const unmet = unmetNeed(check, recordsOf(log.events, snapshot));
  if (unmet) return record({ check: unmet, output: '' });

  const survival = await withSandbox(context, grading(context, snapshot), ({ sandbox }) =>
    gradeAfterEarlier(context, sandbox, check, snapshot),
  );
  const { died } = survival;
  if (died)
    return record(
      { check: recordFor(check, 'FAIL', `the sandbox died under this check: ${died.message}`), output: '' },
      died,
    );
  const { status, detail, share, reason, tests, evidence, output = '', cases, rewards, flags = [] } = survival.value;
  const found = { ...recordFor(check, status, detail, share), reason, tests, evidence };
  const flagged: NewEvent[] = flags.length > 0 && !snapshot ? [{ type: 'flagged', flags }] : [];
  return record({ check: found, output: clip(output, limits.outputKeptBytes), cases, rewards }, ...flagged);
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
    if (earlier && status === 'PASS') await gradeIn(context, sandbox, earlier, snapshot);
  }
  return gradeIn(context, sandbox, check, snapshot);
}

async function gradeIn(
  { run, signal }: StepContext,
  sandbox: Sandbox,
  check: CheckDefinition,
  snapshot: string | undefined,
): Promise<Verdict> {
  // An earlier check may have run the submission, which must neither foresee this job's record nor choose its tests.
  const job = `check.${hashOf([run.definition.salt, check.id]).slice(0, 16)}`;
  const submission = new Submission(await run.snapshots(), async () => (await defend(run, snapshot)).tree);
  const grader = new Grader(sandbox, submission, job, signal);
  if (!(await grader.hasStarted('ready'))) {
    await installHiddenFiles(sandbox, run.task, await run.hiddenFiles());
    await grader.exec('ready', { command: 'true', timeoutMs: 60_000 });
  }
  return grade(check, grader);
}

/** A fresh sandbox, into which nothing of the agent's crosses but the snapshot of its workspace. */
function grading({ run }: StepContext, snapshot: string | undefined): Purpose {
  const { snapshots } = run.status;
  if (!snapshots) throw new Error('there is no snapshot to grade');
  return {
    sandbox: gradingSandbox(snapshot),
    session: null,
    snapshot: snapshot ?? snapshots.last,
    async tree() {
      const { tree, flags } = await defend(run, snapshot);
      if (flags.length > 0 && !snapshot) await run.log.append([{ type: 'flagged', flags }], { key: 'flags' });
      return tree;
    },
    folders: { '/tests': null, '/logs/verifier': null },
    env: run.task.verifierEnv,
  };
}
