import { statfs } from 'node:fs/promises';
import { messageOf } from '../../core/errors.ts';
import { type Finding, fatal, ok, type PreflightCheck } from '../../core/preflight.ts';
import type { Sandboxes } from '../sandboxes.ts';

const GiB = 2 ** 30;
const ampleGiB = 5;

/** Turns a check that throws into a fatal finding. */
export async function check(name: PreflightCheck['name'], look: () => Promise<Finding>): Promise<PreflightCheck> {
  return { name, ...(await look().catch((error) => fatal(messageOf(error)))) };
}

export async function lookAtSandbox(sandboxes: Sandboxes): Promise<Finding> {
  const { backend, note } = await sandboxes.select();
  const image = await backend.prepareImage(null);
  const detail = [backend.name, image && `with image ${image.name}`, note && `(${note})`].filter(Boolean).join(' ');
  if (await backend.enforcesLimits()) return ok(detail);
  const remedy =
    backend.name === 'docker' ? 'give the engine the memory and pids cgroups' : 'use Docker, or a writable cgroup';
  return { status: 'degraded', detail: `${detail}, with memory and process limits unenforced`, remedy };
}

export async function lookAtDisk(home: string, minFreeGiB = 1): Promise<Finding> {
  const { bavail, bsize } = await statfs(home);
  return diskFinding(home, bavail * bsize, minFreeGiB);
}

export function diskFinding(home: string, freeBytes: number, minFreeGiB = 1): Finding {
  const free = freeBytes / GiB;
  const detail = `${free.toFixed(1)} GiB free in ${home}`;
  const wanted = Math.max(ampleGiB, minFreeGiB);
  if (free >= wanted) return ok(detail);
  const remedy = `free ${wanted} GiB or more, or set PROCTOR_HOME to a folder on a larger disk`;
  return { status: free < minFreeGiB ? 'fatal' : 'degraded', detail, remedy };
}
