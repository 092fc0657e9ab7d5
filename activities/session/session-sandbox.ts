import { externalOf } from '../../core/agents/spec.ts';
import type { Session } from '../../core/session.ts';
import { agentAccessOf } from '../../core/tasks/task-steps.ts';
import { needsOf } from '../agents/external/install.ts';
import { agentOf } from '../agents/index.ts';
import type { OpenRun } from '../open-run.ts';
import type { Purpose } from '../open-sandbox.ts';
import { SnapshotTooLargeError } from '../snapshots/too-large.ts';
import type { Workspace } from '../snapshots/workspace.ts';

export function purposeOf(run: OpenRun, { assignment, snapshot }: Session): Purpose {
  const { sandbox, session, from } = assignment;
  const access = agentAccessOf(run.task, assignment);
  const external = externalOf(run.definition.spec.agent);
  const needs = external ? needsOf(external) : agentOf(run, assignment).needs;
  return { sandbox, session, snapshot: snapshot ?? from, access, ...needs };
}

/** A stateful task is not graded from its snapshots, so a workspace that is too large for one only loses its diff. */
export function capture(run: OpenRun, workspace: Workspace, parent: string | null): Promise<string> {
  return workspace.capture(parent).catch(async (error) => {
    if (!(error instanceof SnapshotTooLargeError && run.definition.provenance.stateful)) throw error;
    return parent ?? (await run.snapshots()).writeTree(null, new Map());
  });
}
