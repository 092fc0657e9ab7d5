import { InputError } from '../core/errors.ts';
import type { NewEvent } from '../core/events.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { sandboxHistoryOf } from '../core/sandbox-history.ts';
import type { Access, Environment } from '../core/tasks/environment.ts';
import { resolveVariables } from '../core/tasks/host-variables.ts';
import { entriesOf } from '../core/text-files.ts';
import type { StepContext } from './context.ts';
import { awaitHealth } from './environment/healthcheck.ts';
import { seedHistory } from './environment/seed-history.ts';
import { mainSiteOf } from './environment/setup.ts';
import { siteOf } from './environment/site.ts';
import { placeStartingFiles } from './environment/starting-files.ts';
import { HeldSandbox } from './held-sandbox.ts';
import type { OpenRun, Standing } from './open-run.ts';
import { type Mount, SandboxBrokenError, type SandboxSpec } from './sandbox/backend.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import type { Tree } from './snapshots/tree.ts';
import { Workspace } from './snapshots/workspace.ts';

/** Gives a folder's entries, from all the files of the task. */
export type Filling = (taskFiles: TreeEntry[]) => TreeEntry[];

/** What one of a run's sandboxes is for, and so what a new one needs beyond the task's starting state. */
export interface Purpose {
  /** Its name within the run. */
  sandbox: string;
  session: string | null;
  /** A separate verifier's, in place of the task's environment and starting state. */
  environment?: Environment | null;
  /** What the workspace should hold, or null for the starting state. */
  snapshot: string | null;
  /** What it should hold instead, where that is not quite the snapshot. */
  tree?: () => Promise<Tree>;
  /** Absolute folders, each empty or filled. */
  folders: Record<string, Filling | null>;
  mounts?: (context: StepContext) => Promise<Mount[]>;
  access: Access;
  env: Record<string, string>;
}

export interface OpenSandbox extends Pick<Standing, 'held' | 'workspace'> {
  /** As the purpose's user, with its variables. */
  sandbox: Sandbox;
}

/** Harbor's tasks write to these. */
const logFolders = ['/logs/agent', '/logs/artifacts', '/logs/verifier'];

/** The purpose's sandbox, which is made if the log knows of none that stands. */
export async function openSandbox(context: StepContext, purpose: Purpose): Promise<OpenSandbox> {
  const standing = await standingFor(context, purpose);
  const { held, workspace } = standing;
  const { backend, spec } = held;
  const network = backend.name === 'docker' && purpose.access.network !== 'none';
  if (standing.network !== network && backend.name === 'docker') await backend.setNetwork(spec.name, network);
  standing.network = network;
  const user = purpose.access.user ?? standing.defaultUser;
  return { held, workspace, sandbox: held.as(user, resolveVariables(purpose.env, context.hostVariables)) };
}

async function standingFor(context: StepContext, purpose: Purpose): Promise<Standing> {
  const { run } = context;
  const { sandbox, snapshot } = purpose;
  const { generation: newest, standing: stands } = sandboxHistoryOf(run.events, sandbox);
  const generation = stands ? newest : newest + 1;
  const name = nameOf(run, sandbox, generation);
  const known = run.sandboxes.get(name);
  if (known && stands) return known;

  const backend = await context.backend(run.definition.provenance.backend);
  const site = await (purpose.environment ? siteOf(context, purpose.environment) : mainSiteOf(context));
  const isHarbors = run.task.verifier.mode !== 'fresh';
  const spec: SandboxSpec = {
    ...site.spec,
    name,
    user: purpose.access.user ?? site.spec.user,
    folders: [...new Set([...(isHarbors ? logFolders : []), ...Object.keys(purpose.folders)])],
    // A snapshot knows no owners, so a workspace that is restored belongs to the user.
    keepOwners: isHarbors && (stands || !snapshot),
  };
  const keep = async (held: HeldSandbox, network: boolean | null): Promise<Standing> => {
    run.sandboxes.get(name)?.held.detach();
    const scope = { workdir: spec.workdir, ignore: run.task.ignore };
    const workspace = new Workspace(held.owner, await run.snapshots(), scope);
    const standing = { held, workspace, network, defaultUser: site.spec.user };
    run.sandboxes.set(name, standing);
    return standing;
  };
  if (stands) return keep(new HeldSandbox(backend, spec), null);

  const mounts = await purpose.mounts?.(context);
  if (newest > 0) await removeSandbox(context, nameOf(run, sandbox, newest));
  const standing = await keep(await HeldSandbox.create(backend, { ...spec, mounts }), spec.network);
  await fill(context, purpose, standing);

  // Only now does the log know of the sandbox, so one that a crash left half made is simply made again.
  const ready: NewEvent =
    snapshot && newest > 0
      ? { type: 'restored', sandbox, generation, snapshot }
      : { type: 'sandbox_started', sandbox, generation };
  await run.log.append([ready], { key: name });
  return standing;
}

async function fill(context: StepContext, purpose: Purpose, { held, workspace, defaultUser }: Standing): Promise<void> {
  const { run, signal } = context;
  const { task, definition } = run;
  const { spec, owner } = held;
  if (!purpose.environment) {
    if (!task.setup) await placeStartingFiles(context, owner);
    await seedHistory(context, owner);
    await owner.upload(spec.workdir, entriesOf(definition.spec.files));
  }

  // This comes before any of the agent's work is there, so that a failure can only be the task's.
  const { healthcheck } = purpose.environment ?? task.environment;
  const unhealthy = healthcheck && (await awaitHealth(held.as(defaultUser), healthcheck, signal));
  if (unhealthy) throw new InputError(`task "${task.name}": ${unhealthy}`);

  if (task.verifier.mode === 'shared' && task.steps.length === 0) await requireUser(held, task.verifier.user);

  if (purpose.snapshot) await workspace.restore((await purpose.tree?.()) ?? purpose.snapshot);
  await fillFolders(run, owner, purpose.folders);
}

/** Later on, a user that is missing could be the agent's doing. */
async function requireUser(held: HeldSandbox, user: string | null): Promise<void> {
  if (user === null) return;
  const sandbox = held.as(user);
  await sandbox.request({ script: 'true' }).catch((error) => {
    throw error instanceof SandboxBrokenError ? new InputError(`"verifier.user": ${error.message}`) : error;
  });
  // A shell that was kept would make the verdict depend on whether the worker has restarted since.
  sandbox.detach();
}

export async function fillFolders(run: OpenRun, sandbox: Sandbox, folders: Purpose['folders']): Promise<void> {
  for (const [folder, filling] of Object.entries(folders)) {
    if (!filling) continue;
    await sandbox.empty(folder);
    await sandbox.upload(folder, filling(await run.taskFiles()));
  }
}

export async function removeSandbox({ run, backend }: StepContext, name: string): Promise<void> {
  run.sandboxes.get(name)?.held.detach();
  run.sandboxes.delete(name);
  await (await backend(run.definition.provenance.backend)).remove(name);
}

export function nameOf(run: OpenRun, sandbox: string, generation: number): string {
  return `${run.id}-${sandbox}-${generation}`;
}
