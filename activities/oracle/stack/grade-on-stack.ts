import { type StackCheck, usesStack } from '../../../core/checks/stack.ts';
import { eventsOfType } from '../../../core/events.ts';
import { subtree } from '../../../core/file-tree.ts';
import { recordsOf } from '../../../core/gradings.ts';
import { judgeStack } from '../../../core/stack/judge-stack.ts';
import type { StepContext } from '../../context.ts';
import type { Verdict } from '../grader.ts';
import { gradeHttp } from '../kinds/http.ts';
import { gradeOpenapi } from '../kinds/openapi.ts';
import { submissionOf } from '../submission-of.ts';
import { SharedStack } from './shared-stack.ts';

/** Grades a check that judges the submission's own services, and so needs no grading sandbox. */
export async function gradeOnStack(context: StepContext, check: StackCheck, snapshot?: string): Promise<Verdict> {
  const { run } = context;
  const stack = await stackOf(context, snapshot);
  try {
    const outcome = await stack.outcome();
    const { failure, unready, output } = outcome;
    if (check.kind === 'compose') return { ...judgeStack(check, outcome), output };
    if (failure) return { ...failure, output };
    if (unready) return { status: 'NOT_ATTEMPTED', detail: unready, output };
    if (check.kind === 'http') return await gradeHttp(check, stack);

    const verdicts = snapshot
      ? eventsOfType(run.events, 'snapshot_check').filter((verdict) => verdict.snapshot === snapshot)
      : eventsOfType(run.events, 'check');
    const recorded = verdicts.flatMap(({ exchanges = [] }) => exchanges);
    return await gradeOpenapi(check, stack, { recorded, tests: subtree(await run.taskFiles(), 'tests') });
  } finally {
    stack.detach();
  }
}

/** Later checks then have its memory. Whatever this misses goes with the run's other sandboxes. */
export async function removeStackIfDone(context: StepContext, snapshot?: string): Promise<void> {
  const { events, task } = context.run;
  const graded = new Set(recordsOf(events, snapshot).map(({ id }) => id));
  if (task.checks.filter(usesStack).every(({ id }) => graded.has(id)))
    await (await stackOf(context, snapshot)).remove();
}

async function stackOf(context: StepContext, snapshot: string | undefined): Promise<SharedStack> {
  const { run } = context;
  const { task, definition } = run;
  if (!task.stack) throw new Error(`task "${task.name}" has no stack`);
  const submission = await submissionOf(run, snapshot);
  const backend = await context.backend(definition.provenance.backend);
  return new SharedStack(context, backend, task.stack, submission, snapshot ?? null);
}
