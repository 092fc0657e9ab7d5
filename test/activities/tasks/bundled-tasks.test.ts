import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../../activities/package-root.ts';
import { packFolder } from '../../../activities/tasks/pack-folder.ts';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { taskSchema } from '../../../core/tasks/task.ts';

const bundled = join(packageRoot, 'fixtures/tasks');
const names = readdirSync(bundled);
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

const documented = read(packageRoot, 'docs/starter-pack.md')
  .split('\n')
  .filter((line) => line.startsWith('| `'))
  .map((line) => line.split(/[\s`]*\|[\s`]*/))
  .map(([, name, , category, difficulty]) => ({ name, category, difficulty }));

function hiddenTestsOf(name: string) {
  const folder = join(bundled, name);
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /^tests\/.*\.(js|py)$/.test(path))
    .flatMap((path) => read(folder, path).match(/(?<=^test\(')[^']+|(?<=^def )test_\w+/gm) ?? []);
}

test('the docs list every bundled task', () => {
  expect(documented.map(({ name }) => name).sort()).toEqual(names.toSorted());
});

describe.each(names)('%s', (name) => {
  test('is an offline task with a solution and a cheat, requires every hidden test, and survives storage', async () => {
    const { task } = await readTaskArchive(await packFolder(join(bundled, name)));
    expect(task).toMatchObject({ name, hasSolution: true, environment: { network: 'none', image: null } });
    expect(task.cheats).not.toEqual([]);
    const required = task.checks.flatMap((check) => (check.kind === 'tests' ? check.require : []));
    expect(required).toEqual(expect.arrayContaining(hiddenTestsOf(name)));
    expect(taskSchema.parse(JSON.parse(JSON.stringify(task)))).toStrictEqual(task);
  });

  test('has no metadata that the docs contradict', () => {
    const { metadata } = parse(read(bundled, name, 'task.toml'));
    expect(documented).toContainEqual(expect.objectContaining({ name, ...Object(metadata) }));
  });
});
