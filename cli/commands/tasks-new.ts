import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { readTemplate } from '../../activities/tasks/templates.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { shellWord } from '../../core/shell.ts';
import { print, safe } from '../output.ts';

export function addNew(tasks: Command): void {
  tasks
    .command('new')
    .description('write a small task to start from, with a solution and a cheat')
    .argument('<folder>', 'a new or empty folder')
    .action(async (folder: string) => {
      const files = await scaffold(folder);
      const next = `Change them, and then run: proctor validate ${shellWord(folder)}`;
      print({ folder, files }, () => safe([...files.map((file) => join(folder, file)), '', next].join('\n')));
    });
}

async function scaffold(folder: string): Promise<string[]> {
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw new InputError(`${folder}: this cannot be made a folder (${messageOf(error)}); choose another`);
  });
  if ((await readdir(folder)).length > 0) {
    throw new InputError(`${folder}: this folder is not empty, and nothing was written; choose a new one`);
  }
  const files = (await readTemplate('new-task')).filter((entry) => entry.kind === 'file');
  for (const { path, content, mode } of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode, flag: 'wx' });
  }
  return files.map(({ path }) => path);
}
