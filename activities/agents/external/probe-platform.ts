import { randomBytes } from 'node:crypto';
import { type Platform, platformFrom, platformScript } from '../../../core/agents/platform.ts';
import { InputError } from '../../../core/errors.ts';
import type { Task } from '../../../core/tasks/task.ts';
import { type Backend, type Image, SandboxLostError } from '../../sandbox/backend.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';

/** By backend and image. */
const listings = new Map<string, Promise<string>>();

/** What an external agent must be built for. It refuses an image in which none can run. */
export async function platformOf(backend: Backend, image: Image | null, task?: Task): Promise<Platform> {
  const key = `${backend.name} ${image?.id}`;
  const listing = listings.get(key) ?? listLoaders(backend, image);
  listings.set(key, listing);
  listing.catch(() => listings.delete(key));
  const platform = platformFrom(await listing);
  if (typeof platform !== 'string') return platform;
  throw new InputError(
    `${task ? `task "${task.name}": ` : ''}the agent cannot run in ${image ? `the image ${image.name}` : "this host's sandbox"}: ${platform}`,
  );
}

async function listLoaders(backend: Backend, image: Image | null): Promise<string> {
  const name = `probe-${randomBytes(6).toString('hex')}`;
  const bare = { workdir: '/tmp', network: false, cpus: null, memoryMb: null, env: {}, folders: [], hidden: [] };
  const spec = { ...bare, name, runId: name, image: image?.id ?? null, keepOwners: true };
  const list = async (): Promise<string> => {
    const sandbox = await Sandbox.create(backend, spec);
    return String(await sandbox.request({ script: platformScript }).finally(() => sandbox.detach()));
  };
  // It belongs to no run, so the worker's round of tidying may take it away.
  return list()
    .catch((error) => (error instanceof SandboxLostError ? list() : Promise.reject(error)))
    .finally(() => backend.remove(name));
}
