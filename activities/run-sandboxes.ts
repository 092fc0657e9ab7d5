import type { NewEvent } from '../core/events.ts';
import { subtree, type TreeEntry } from '../core/file-tree.ts';
import { sandboxHistoryOf } from '../core/sandbox-history.ts';
import { listTaskSources } from '../db/tasks.ts';
import type { StepContext } from './context.ts';
import { hideLaterHistory } from './environment/history.ts';
import type { OpenRun, OpenSandbox } from './open-run.ts';
import { SandboxBrokenError, SandboxLostError, type SandboxSpec } from './sandbox/backend.ts';
import { Sandbox } from './sandbox/sandbox.ts';
import type { Tree } from './snapshots/tree.ts';
import { Workspace } from './snapshots/workspace.ts';

/** Gives a folder's entries, from all the files of the task. */
export type Filling = (taskFiles: TreeEntry[]) => TreeEntry[];

/** What one of a run's sandboxes is for, and so what a new one needs beyond the task's starting state. */
export interface Purpose {
  /** Its name within the run. */
  sandbox: string;
  session: string | null;
  /** What the workspace should hold, or null for the starting state. */
  snapshot: string | null;
  /** What it should hold instead, where that is not quite the snapshot. */
  tree?: () => Promise<Tree>;
  /** Absolute folders, each empty or filled. */
  folders: Record<string, Filling | null>;
  env: Record<string, string>;
}

export type Survival<T> = { died: null; value: T } | { died: NewEvent<'sandbox_lost'> };

/** A sandbox that vanishes this often under one step is being ended by what the step runs. */
const lossesUntilBlame = 3;

/**
 * Does `work` in the purpose's sandbox. If something outside ends the sandbox, a new one is made and the work starts
 * over. If the work itself wrecks it, the caller gets the event to commit with the step's verdict, and nothing reruns.
 */
export async function withSandbox<T>(
  context: StepContext,
  purpose: Purpose,
  work: (open: OpenSandbox) => Promise<T>,
): Promise<Survival<T>> {
  const { run, step } = context;
  for (;;) {
    const open = await openSandbox(context, purpose);
    try {
      return { died: null, value: await work(open) };
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof SandboxLostError || error instanceof SandboxBrokenError)) throw error;
      const { losses } = sandboxHistoryOf(run.events, purpose.sandbox);
      const inThisStep = losses.filter((loss) => loss.step === step).length + 1;
      const byAgent = error instanceof SandboxBrokenError || inThisStep >= lossesUntilBlame;
      const lost = lossOf(context, purpose, { byAgent, message: error.message });
      if (byAgent) return { died: lost };
      await run.log.append([lost], { key: `${nameOf(run, lost.sandbox, lost.generation)}/lost` });
    }
  }
}

export function lossOf(
  { run, step }: StepContext,
  { sandbox, session }: Pick<Purpose, 'sandbox' | 'session'>,
  cause: { byAgent: boolean; message: string },
): NewEvent<'sandbox_lost'> {
  const { generation } = sandboxHistoryOf(run.events, sandbox);
  return { type: 'sandbox_lost', sandbox, generation, session, step, ...cause };
}

async function openSandbox(context: StepContext, purpose: Purpose): Promise<OpenSandbox> {
  const { run } = context;
  const { sandbox, snapshot, tree } = purpose;
  const { generation: newest, standing } = sandboxHistoryOf(run.events, sandbox);
  const generation = standing ? newest : newest + 1;
  const name = nameOf(run, sandbox, generation);
  const held = run.sandboxes.get(name);
  if (held && standing) return held;

  const backend = await context.backend(run.definition.provenance.backend);
  const spec = specOf(run, purpose, name, await listTaskSources(context.db));
  if (standing) return hold(run, Sandbox.attach(backend, spec));

  if (newest > 0) await removeSandbox(context, nameOf(run, sandbox, newest));
  const open = await hold(run, await Sandbox.create(backend, spec));
  const files = await run.taskFiles();
  const workspace = subtree(files, 'workspace');
  await open.sandbox.upload(spec.workdir, workspace);
  const tracked = workspace.flatMap(({ kind, path }) => (kind === 'folder' ? [] : path));
  if (!run.task.keepHistory) await hideLaterHistory(open.sandbox, run.task, tracked, context.signal);
  await open.sandbox.upload(spec.workdir, specFiles(run));
  if (snapshot) await open.workspace.restore(tree ? await tree() : snapshot);
  for (const [folder, source] of Object.entries(purpose.folders)) {
    if (source) await open.sandbox.upload(folder, source(files));
  }

  // Only now does the log know of the sandbox, so one that a crash left half made is simply made again.
  const ready: NewEvent =
    snapshot && newest > 0
      ? { type: 'restored', sandbox, generation, snapshot }
      : { type: 'sandbox_started', sandbox, generation };
  await run.log.append([ready], { key: name });
  return open;
}

async function hold(run: OpenRun, sandbox: Sandbox): Promise<OpenSandbox> {
  const { name, workdir } = sandbox.spec;
  run.sandboxes.get(name)?.sandbox.detach();
  const open = {
    sandbox,
    workspace: new Workspace(sandbox, await run.snapshots(), { workdir, ignore: run.task.ignore }),
  };
  run.sandboxes.set(name, open);
  return open;
}

export async function removeSandboxes(context: StepContext, { except }: { except?: string } = {}): Promise<void> {
  const { run } = context;
  const kept = except && nameOf(run, except, sandboxHistoryOf(run.events, except).generation);
  const backend = await context.backend(run.definition.provenance.backend);
  const own = (await backend.list()).filter(({ runId, name }) => runId === run.id && name !== kept);
  await Promise.all(own.map(({ name }) => removeSandbox(context, name)));
}

async function removeSandbox({ run, backend }: StepContext, name: string): Promise<void> {
  run.sandboxes.get(name)?.sandbox.detach();
  run.sandboxes.delete(name);
  await (await backend(run.definition.provenance.backend)).remove(name);
}

function nameOf(run: OpenRun, sandbox: string, generation: number): string {
  return `${run.id}-${sandbox}-${generation}`;
}

function specOf({ id, definition, task }: OpenRun, purpose: Purpose, name: string, hidden: string[]): SandboxSpec {
  const { imageId, workdir, network } = definition.provenance;
  const { cpus, memoryMb, env } = task.environment;
  const folders = Object.keys(purpose.folders);
  return {
    name,
    runId: id,
    image: imageId,
    workdir,
    network,
    cpus,
    memoryMb,
    env: { ...env, ...purpose.env },
    folders,
    hidden,
  };
}

function specFiles({ definition }: OpenRun): TreeEntry[] {
  const files = Object.entries(definition.spec.files ?? {});
  return files.map(([path, text]) => ({ kind: 'file', path, mode: 0o644, content: Buffer.from(text) }));
}
