import { execFileSync } from 'node:child_process';
import { chmod, link, mkdir, mkdtemp, rm, symlink, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { packFolder } from '../../../activities/tasks/pack-folder.ts';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { TooLargeError } from '../../../core/errors.ts';
import { limits } from '../../../core/limits.ts';
import { smallestTask } from './archives.ts';

const name = 'caf\u00e9 menu';
let parent: string;
let folder: string;

async function write(files: Record<string, string>): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

beforeEach(async () => {
  parent = await mkdtemp(join(tmpdir(), 'proctor-pack-'));
  folder = join(parent, name);
  await write(smallestTask);
});

afterEach(() => rm(parent, { recursive: true }));

describe('packFolder', () => {
  test('gives the same task as tar does, from outside the folder or inside it', async () => {
    await write({ 'workspace/run': 'x', [`workspace/${'long'.repeat(40)}`]: 'y', '.git/HEAD': '', '.DS_Store': '' });
    await chmod(join(folder, 'workspace/run'), 0o700);
    await link(join(folder, 'workspace/run'), join(folder, 'workspace/twin'));
    await symlink('run', join(folder, 'workspace/alias'));
    await mkdir(join(folder, 'workspace/empty'));

    const packed = await readTaskArchive(await packFolder(`${folder}/.`));
    expect(packed.task.name).toBe(name);
    expect(await readTaskArchive(execFileSync('tar', ['czf', '-', '-C', parent, name]))).toEqual(packed);
    expect(await readTaskArchive(execFileSync('tar', ['czf', '-', '-C', folder, '.']), { name })).toEqual(packed);
  });

  test("leaves out litter and the task's own repository, but not the workspace's", async () => {
    await write({ '.git/HEAD': '', 'workspace/.DS_Store': '', 'workspace/.git/HEAD': '' });
    const listing = execFileSync('tar', ['tzf', '-'], { input: await packFolder(folder), encoding: 'utf8' });
    expect(listing.match(/[^/]*\/\.(git\/HEAD|DS_Store)/g)).toEqual(['workspace/.git/HEAD']);
  });

  test('stores a link instead of what it points at', async () => {
    await symlink(parent, join(folder, 'tests/outside'));
    await expect(readTaskArchive(await packFolder(folder))).rejects.toThrow('leads out of tests/');
  });

  test.each([
    ['absent', 'cannot be read: no such file or directory'],
    ['task.toml', "this is a file; give the task's folder"],
    ['tests', 'there is no task.toml here'],
  ])('explains why %s is not a task', async (path, cause) => {
    await expect(packFolder(join(folder, path))).rejects.toThrow(`${join(folder, path)}: ${cause}`);
  });

  test('refuses a pipe instead of waiting on it', async () => {
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    await expect(packFolder(folder)).rejects.toThrow('pipe: the task cannot hold a pipe');
  });

  test('refuses an oversized folder from its sizes', async () => {
    await truncate(join(folder, 'tests/test.sh'), limits.taskBytes * 100);
    await expect(packFolder(folder)).rejects.toBeInstanceOf(TooLargeError);
  });
});

describe('proctor.include', () => {
  const including = (from: string) => write({ 'task.toml': `[proctor.include]\n"workspace/lib" = "${from}"` });
  beforeEach(() => write({ '../common/.shared-by-tasks': '', '../common/lib/a.js': 'shared', '../private/key': '' }));

  test('takes files from a folder beside the task that offers them', async () => {
    await including('../common/lib');
    const { files } = await readTaskArchive(await packFolder(folder));
    expect(String(files.find(({ path }) => path === 'workspace/lib/a.js').content)).toBe('shared');

    const plain = execFileSync('tar', ['cz', '-C', parent, name]);
    await expect(readTaskArchive(plain)).rejects.toThrow('workspace/lib: this is missing; the service reads no');
    await write({ 'workspace/lib/own.js': '' });
    await expect(packFolder(folder)).rejects.toThrow('but the task has its own');
  });

  test.each(['../private', '../common/door', '..', '../..'])('refuses %s', async (from) => {
    await symlink('../private', join(parent, 'common/door'));
    await including(from);
    await expect(packFolder(folder)).rejects.toThrow('not in a folder beside the task that has a file named');
  });
});
