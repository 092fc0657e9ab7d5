import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { includeOf } from '../../core/tasks/task-file.ts';
import { decodeText } from './normalise.ts';

/** A downloaded task must not be able to take any file of the user's into a sandbox, so a folder has to offer itself. */
const marker = '.shared-by-tasks';

/** Where on disk each path of a task's `proctor.include` comes from. */
export async function includedBy(folder: string): Promise<Map<string, string>> {
  const source = join(folder, 'task.toml');
  const included = new Map<string, string>();
  // A project fixture has none.
  if (!existsSync(source)) return included;
  const own = await realpath(folder);
  const siblings = dirname(own);
  for (const [path, from] of Object.entries(includeOf(decodeText(await readFile(source), source), source))) {
    const refusal = `${source}: "proctor.include" takes ${quote(path)} from ${quote(from)}`;
    const onDisk = await realpath(resolve(own, from));
    const [sibling = ''] = relative(siblings, onDisk).split(sep);
    if (sibling === '..' || !existsSync(join(siblings, sibling, marker))) {
      throw new InputError(`${refusal}, which is not in a folder beside the task that has a file named ${marker}`);
    }
    if (existsSync(join(folder, path)))
      throw new InputError(`${refusal}, but the task has its own; remove one of them`);
    included.set(path, onDisk);
  }
  return included;
}
