import { needsDocker } from '../../core/checks/common.ts';
import { usesStack } from '../../core/checks/stack.ts';
import type { NewEvent } from '../../core/events.ts';
import { subtree } from '../../core/file-tree.ts';
import { claimsOf } from '../../core/findings/screen-claims.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { gradingSandbox, recordsOf } from '../../core/gradings.ts';
import { limits } from '../../core/limits.ts';
import { sandboxHistoryOf } from '../../core/sandbox-history.ts';
import { recordFor, unmetNeed } from '../../core/score.ts';
import { type CheckRef, done, hold, type Step } from '../../core/steps.ts';
import { unreachedStep, verifierOf } from '../../core/tasks/task-steps.ts';
import { clip } from '../../core/text.ts';
import type { StepContext } from '../context.ts';
import type { OpenSandbox } from '../open-sandbox.ts';
import { mayWork } from '../places.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { contentAt } from '../sandbox/paths.ts';
import { outputText, SandboxBrokenError } from '../sandbox/sandbox.ts';
import { accountOf } from './account.ts';
import { collectArtifacts, placeArtifacts } from './artifacts.ts';
import { Grader, type Occasion, type Verdict } from './grader.ts';
import { gradingPurpose } from './grading-purpose.ts';
import { installHiddenFiles } from './hidden-files.ts';
import { grade, type SandboxCheck } from './kinds/index.ts';
import { unlessSidecarIsLost } from './lost-sidecar.ts';
import { gradeOnStack, removeStackIfDone } from './stack/grade-on-stack.ts';
import { submissionOf } from './submission-of.ts';

/** Runs one check in a grading sandbox. Its first verdict stands, so a retry is never a second chance. */
export async function runCheck(context: StepContext, { check: id, snapshot }: CheckRef): Promise<Step<null>> {
  const { log, task, definition } = context.run;
  const key = snapshot ? `snapshot/${snapshot}/${id}` : `check/${id}`;
  const check = task.checks.find((candidate) => candidate.id === id);
  if (!check || log.has(key)) return done(null);
  if (!(await mayWork(context))) return hold;

  const record = async (found: Omit<NewEvent<'check'>, 'type'>, ...more: NewEvent[]): Promise<Step<null>> => {
    const verdict: NewEvent = snapshot ? { type: 'snapshot_check', snapshot, ...found } : { type: 'check', ...found };
    await log.append([verdict, ...more], { key });
    return done(null);
  };
  if (needsDocker(check) && definition.provenance.backend !== 'docker')
    return record({ check: recordFor(check, 'SKIPPED', 'it needs Docker'), output: '' });
  const unmet = unmetNeed(check, recordsOf(log.events, snapshot)) ?? unreachedStep(context.run, check);
  if (unmet) return record({ check: unmet, output: '' });

  if (usesStack(check)) {
    const { status, detail, output = '', exchanges } = await gradeOnStack(context, check, snapshot);
    await record({ check: recordFor(check, status, detail), output: clip(output, limits.outputKeptBytes), exchanges });
    await removeStackIfDone(context, snapshot);
    return done(null);
  }

  const graded = { snapshot, step: check.step };
  if (check.step !== undefined) await collectArtifacts(context, graded);
  const survival = await withSandbox(context, gradingPurpose(context.run, graded), async (open) =>
    unlessSidecarIsLost(open.held, check, await gradeAfterEarlier(context, open, check, snapshot)),
  );
  const { died } = survival;
  if (died)
    return record(
      { check: recordFor(check, 'FAIL', `the sandbox died under this check: ${died.message}`), output: '' },
      died,
    );
  const { status, detail, share, reason, tests, evidence, build, output = '', flags = [], ...facts } = survival.value;
  const found = { ...recordFor(check, status, detail, share), reason, tests, evidence, build };
  const flagged: NewEvent[] = flags.length > 0 && !snapshot ? [{ type: 'flagged', flags }] : [];
  return record({ check: found, output: clip(output, limits.outputKeptBytes), ...facts }, ...flagged);
}

/** A check may use what an earlier one built, so a sandbox that replaces a lost one first repeats those that passed. */
async function gradeAfterEarlier(
  context: StepContext,
  open: OpenSandbox,
  check: SandboxCheck,
  snapshot: string | undefined,
): Promise<Verdict> {
  const { task, events } = context.run;
  const graded = { snapshot, step: check.step };
  // The artifacts are the agent's, so a sandbox that cannot take them fails the check.
  if (verifierOf(task, check.step).mode !== 'shared') await placeArtifacts(context, open.held, graded);
  const { since } = sandboxHistoryOf(events, gradingSandbox(task, graded));
  for (const { id, status } of recordsOf(
    events.filter(({ seq }) => seq < since),
    snapshot,
  )) {
    const earlier = task.checks.find((candidate) => candidate.id === id);
    if (!earlier || usesStack(earlier)) continue;
    if (earlier.step === check.step && status === 'PASS') await gradeIn(context, open, earlier, snapshot);
  }
  return gradeIn(context, open, check, snapshot);
}

async function gradeIn(
  context: StepContext,
  open: OpenSandbox,
  check: SandboxCheck,
  snapshot: string | undefined,
): Promise<Verdict> {
  const { run, signal } = context;
  // An earlier check may have run the submission, which must neither foresee this job's record nor choose its tests.
  const job = `check.${hashOf([run.definition.salt, check.id]).slice(0, 16)}`;
  const occasion: Occasion = {
    layTests: () => layTests(context, open, check, job),
    account: () => accountOf(context),
    claims: () => claimsOf(run.events, run.workdir),
    hiddenText: async (path) => new TextDecoder().decode(contentAt(`tests/${path}`, await run.taskFiles())),
    samples: run.definition.spec.samples ?? 0,
  };
  const grader = new Grader(open.sandbox, await submissionOf(run, snapshot), job, signal, occasion);
  if (!(await grader.hasStarted('ready'))) {
    await occasion.layTests();
    await grader.exec('ready', { command: 'true', timeoutMs: 60_000 });
  }
  return grade(check, grader);
}

/** A sandbox that the agent or an image has filled is first cleared of whatever could stand in for the tests. */
async function layTests(
  { run, signal }: StepContext,
  { held }: OpenSandbox,
  check: SandboxCheck,
  job: string,
): Promise<void> {
  const { mode, tests } = verifierOf(run.task, check.step);
  const files = await run.taskFiles();
  // Candidates are run in this sandbox, so the outputs that they are to match stay on the worker.
  const withheld = run.task.checks.flatMap((each) => (each.kind === 'induction' ? each.examples : []));
  const hidden = tests.flatMap((folder) => subtree(files, folder)).filter(({ path }) => !withheld.includes(path));
  if (mode === 'fresh') return installHiddenFiles(held.owner, run.task, hidden);

  const ofTests = tests.length > 0 ? 'rm -rf /tests' : '{ chmod +x /tests/test.sh || true; }';
  const command = `rm -rf /logs/verifier && mkdir -p -m 777 /logs/verifier && ${ofTests}`;
  const cleared = await held.root.run({ id: `${job}.clear`, command, timeoutMs: 60_000, signal });
  if (cleared.exitCode !== 0) throw new SandboxBrokenError(`the tests could not be installed: ${outputText(cleared)}`);
  if (tests.length > 0) await installHiddenFiles(held.root, run.task, hidden);
}
