import { subtree } from '../../core/file-tree.ts';
import { type Environment, hasOwnImage } from '../../core/tasks/environment.ts';
import { resolveVariables } from '../../core/tasks/host-variables.ts';
import { listTaskSources } from '../../db/tasks.ts';
import { withDeadline } from '../awake-clock.ts';
import type { StepContext } from '../context.ts';
import type { Backend, Image, SandboxSpec } from '../sandbox/backend.ts';
import { type ImageSource, prepareStack } from '../sandbox/stack.ts';
import { noted } from './note-image.ts';

/** An environment whose images are at hand: all of a sandbox's spec that does not depend on its purpose. */
export interface Site {
  image: Image | null;
  spec: Omit<SandboxSpec, 'name' | 'folders'>;
}

/** Pulls or builds what an environment needs. That is quick from the second time on. */
export function siteOf(context: StepContext, environment: Environment): Promise<Site> {
  const { run, signal } = context;
  const untilAborted = { ms: Number.POSITIVE_INFINITY, what: 'preparing an image', signal };
  return run.remember(environment, () => withDeadline(untilAborted, () => prepareSite(context, environment)));
}

async function prepareSite(context: StepContext, environment: Environment): Promise<Site> {
  const { run, db, hostVariables } = context;
  const { compose, folder, buildSeconds: seconds, cpus, memoryMb } = environment;
  const backend = await context.backend(run.definition.provenance.backend);
  const env = resolveVariables(environment.env, hostVariables);
  const lookup = (name: string): string | undefined => (Object.hasOwn(env, name) ? env[name] : hostVariables.get(name));
  const images: ImageSource = {
    name: backend.name,
    prepareImage: (...call) => backend.prepareImage(...call),
    buildImage: async (build) => noted(context, await backend.buildImage(build)),
  };
  const composed =
    compose &&
    (await prepareStack(images, {
      compose,
      files: subtree(await run.taskFiles(), folder),
      lookup,
      seconds,
      resources: { cpus, memoryMb },
    }));
  const image = composed?.main.image ?? (await imageOf(context, backend, environment));
  return {
    image,
    spec: {
      runId: run.id,
      image: image?.id ?? null,
      workdir: environment.workdir ?? composed?.main.workdir ?? image?.workdir ?? '/app',
      network: backend.name === 'docker' && environment.network !== 'none',
      cpus,
      memoryMb,
      env: { ...composed?.main.env, ...env },
      hidden: await listTaskSources(db),
      user: composed?.main.user ?? null,
      runsEntrypoint: hasOwnImage(environment),
      allowsSudo: hasOwnImage(environment),
      stack: composed?.stack,
    },
  };
}

async function imageOf(context: StepContext, backend: Backend, environment: Environment): Promise<Image | null> {
  const { run } = context;
  const { image, builds, folder, buildSeconds: seconds } = environment;
  if (builds)
    return noted(context, await backend.buildImage({ context: subtree(await run.taskFiles(), folder), seconds }));

  // A name can move, and every sandbox of a run, its forks and its regrades must be of the image that it first had.
  const pinned = run.status.prepared ?? run.definition.provenance;
  const isTheAgents = folder === 'environment' && pinned.image !== null && pinned.imageId !== null;
  const same = isTheAgents && pinned.imageId && (await backend.findImage(pinned.imageId));
  return same ? { ...same, name: pinned.image ?? same.name } : backend.prepareImage(image);
}
