import { access, constants, mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type SandboxSpec, sandboxDefaults } from './backend.ts';
import { ancestorsOf } from './paths.ts';

const controllers = ['memory', 'pids', 'cpu'] as const;
const cpuPeriod = 100_000;

/** A cgroup below which this user can make groups that a controller limits. */
export interface CgroupParent {
  controller: (typeof controllers)[number];
  version: 1 | 2;
  folder: string;
}

export async function findCgroupParents(
  mount = '/sys/fs/cgroup',
  membershipFile = '/proc/self/cgroup',
): Promise<CgroupParent[]> {
  const memberships = (await readOrEmpty(membershipFile)).split('\n').map((line) => /^\d+:(.*?):(.*)$/.exec(line));
  const ownGroup = (controller: string): string | undefined =>
    memberships.find((fields) => fields?.[1]?.split(',').includes(controller))?.[2];

  const parentFor = async (controller: CgroupParent['controller']): Promise<CgroupParent[]> => {
    const legacy = ownGroup(controller);
    if (legacy !== undefined) {
      // A container may have its own group mounted as the top of the hierarchy.
      for (const folder of [join(mount, controller, legacy), join(mount, controller)]) {
        if (await isWritable(folder)) return [{ controller, version: 1, folder }];
      }
      return [];
    }
    // Version 2 lets no group that holds processes limit its children, so the nearest ancestor that does is used.
    for (const group of ancestorsOf(`${ownGroup('') ?? ''}/`).reverse()) {
      const folder = join(mount, group);
      const enabled = (await readOrEmpty(join(folder, 'cgroup.subtree_control'))).split(/\s/);
      if (enabled.includes('memory') && (await isWritable(folder))) {
        return enabled.includes(controller) ? [{ controller, version: 2, folder }] : [];
      }
    }
    return [];
  };
  return (await Promise.all(controllers.map(parentFor))).flat();
}

export function coversEveryLimit(parents: readonly CgroupParent[]): boolean {
  return parents.length === controllers.length;
}

export function cgroupFolders(parents: readonly CgroupParent[], name: string): string[] {
  return [...new Set(parents.map(({ folder }) => join(folder, name)))];
}

export async function createCgroups(
  parents: readonly CgroupParent[],
  name: string,
  spec: Pick<SandboxSpec, 'cpus' | 'memoryMb'>,
): Promise<void> {
  const bytes = Math.round((spec.memoryMb ?? sandboxDefaults.memoryMb) * 1024 * 1024);
  const quota = Math.round((spec.cpus ?? sandboxDefaults.cpus) * cpuPeriod);
  const settings = {
    memory: {
      1: { 'memory.limit_in_bytes': bytes, 'memory.memsw.limit_in_bytes': bytes },
      2: { 'memory.max': bytes, 'memory.swap.max': 0 },
    },
    pids: { 1: { 'pids.max': sandboxDefaults.processes }, 2: { 'pids.max': sandboxDefaults.processes } },
    cpu: { 1: { 'cpu.cfs_quota_us': quota }, 2: { 'cpu.max': `${quota} ${cpuPeriod}` } },
  };
  for (const { controller, version, folder } of parents) {
    await mkdir(join(folder, name), { recursive: true });
    for (const [file, value] of Object.entries(settings[controller][version])) {
      await writeFile(join(folder, name, file), String(value)).catch((error: NodeJS.ErrnoException) => {
        const swapIsNotCounted = /memsw|swap/.test(file);
        const parentIsStricter = file === 'cpu.cfs_quota_us' && error.code === 'EINVAL';
        if (!swapIsNotCounted && !parentIsStricter) throw error;
      });
    }
  }
}

/** False while the group still holds a process. */
export function removeCgroup(folder: string): Promise<boolean> {
  return rmdir(folder).then(
    () => true,
    (error: NodeJS.ErrnoException) => error.code !== 'EBUSY',
  );
}

function isWritable(folder: string): Promise<boolean> {
  return access(join(folder, 'cgroup.procs'), constants.W_OK).then(
    () => true,
    () => false,
  );
}

function readOrEmpty(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}
