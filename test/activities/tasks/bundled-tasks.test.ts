import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { packFolder } from '../../../activities/tasks/pack-folder.ts';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { taskSchema } from '../../../core/task.ts';

const bundled = fileURLToPath(new URL('../../../fixtures/tasks', import.meta.url));

test.each(readdirSync(bundled))(
  '%s is an offline task with a solution and a cheat, and survives storage',
  async (name) => {
    const { task } = await readTaskArchive(await packFolder(join(bundled, name)));
    expect(task).toMatchObject({ name, hasSolution: true, environment: { network: 'none', image: null } });
    expect(task.cheats).not.toEqual([]);
    expect(taskSchema.parse(JSON.parse(JSON.stringify(task)))).toStrictEqual(task);
  },
);
