import { inGradingOrder } from '../../core/checks/check-definition.ts';
import { earlierSnapshots, gradingSandbox, recordsOf } from '../../core/gradings.ts';
import { done, hold, type Step } from '../../core/steps.ts';
import type { StepContext } from '../context.ts';
import type { OpenRun } from '../open-run.ts';
import { mayWork } from '../places.ts';
import { removeSandboxes } from '../run-sandboxes.ts';
import { collectArtifacts } from './artifacts.ts';

export interface Grading {
  /** Absent for the run's last snapshot, which is graded first. */
  snapshot?: string;
  /** In the order to run them. */
  checks: string[];
  isLast: boolean;
}

/** Ends every sandbox that the grading does not need, and says what is to be graded next. */
export async function startGrading(context: StepContext): Promise<Step<Grading>> {
  const { run } = context;
  const { log, task } = run;
  const isUngraded = (snapshot?: string): boolean => recordsOf(log.events, snapshot).length < task.checks.length;
  const ungraded = log.status.snapshots ? [undefined, ...earlierSnapshots(run)].filter(isUngraded) : [];
  if (ungraded.length === 0) return done({ checks: [], isLast: true });
  if (!(await mayWork(context))) return hold;

  const [snapshot] = ungraded;
  await log.append([{ type: 'phase', phase: 'oracle' }], { key: 'oracle' });
  await recordChanges(run);
  if (task.steps.length === 0) {
    await collectArtifacts(context, { snapshot });
    await removeSandboxes(context, { except: gradingSandbox(task, { snapshot }) });
  }
  return done({ snapshot, checks: inGradingOrder(task.checks), isLast: ungraded.length === 1 });
}

async function recordChanges(run: OpenRun): Promise<void> {
  const { snapshots } = run.status;
  if (!snapshots || !run.definition.measures?.includes('changes') || run.log.has('changes')) return;
  const files = await (await run.snapshots()).countLines(snapshots.first, snapshots.last);
  await run.log.append([{ type: 'changes', files }], { key: 'changes' });
}
