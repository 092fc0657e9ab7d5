import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import {
  type CgroupParent,
  cgroupFolders,
  coversEveryLimit,
  createCgroups,
  findCgroupParents,
} from '../../../activities/sandbox/cgroups.ts';

/** A version 2 hierarchy in a plain folder, with this process in `user/app/terminal`. */
async function parentsWhenDelegated(controllers: string): Promise<{ mount: string; parents: CgroupParent[] }> {
  const mount = mkdtempSync(join(tmpdir(), 'proctor-cgroups-'));
  onTestFinished(() => rmSync(mount, { recursive: true }));
  for (const [group, enabled] of Object.entries({ 'user/app': controllers, 'user/app/terminal': '' })) {
    mkdirSync(join(mount, group), { recursive: true });
    writeFileSync(join(mount, group, 'cgroup.subtree_control'), `${enabled}\n`);
    writeFileSync(join(mount, group, 'cgroup.procs'), '');
  }
  writeFileSync(join(mount, 'membership'), '0::/user/app/terminal\n');
  return { mount, parents: await findCgroupParents(mount, join(mount, 'membership')) };
}

it('makes one group below the nearest ancestor that has the controllers', async () => {
  const { mount, parents } = await parentsWhenDelegated('cpu memory pids');
  await createCgroups(parents, 'box', { cpus: 1.5, memoryMb: 1 });
  const group = join(mount, 'user/app/box');
  expect(coversEveryLimit(parents)).toBe(true);
  expect(cgroupFolders(parents, 'box')).toEqual([group]);
  expect(Object.fromEntries(readdirSync(group).map((file) => [file, readFileSync(join(group, file), 'utf8')]))).toEqual(
    {
      'cpu.max': '150000 100000',
      'memory.max': '1048576',
      'memory.swap.max': '0',
      'pids.max': '1024',
    },
  );
});

it.each([
  ['memory pids', ['memory', 'pids']],
  ['', []],
])('applies what it can, and does not claim to enforce limits, when given only "%s"', async (delegated, applied) => {
  const { parents } = await parentsWhenDelegated(delegated);
  expect(parents.map(({ controller }) => controller)).toEqual(applied);
  expect(coversEveryLimit(parents)).toBe(false);
});
