import { statSync } from 'node:fs';
import { packEntries } from '../activities/tasks/tar-entries.ts';
import { benchTaskFolder } from '../core/memory/bench-task.ts';
import { readYamlFile } from './yaml-file.ts';

/** A CommitLoreBench task is one YAML file, and stands wherever a task's folder can. */
export function isTaskFile(path: string): boolean {
  return /\.ya?ml$/i.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

export async function packTaskFile(file: string): Promise<Buffer> {
  const { tree } = await readYamlFile(file, 'a task file is an object, with "id", "repo", "prompt" and "detect"');
  return packEntries(benchTaskFolder(tree, file));
}
