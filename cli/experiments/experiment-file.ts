import { existsSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { isMap } from 'yaml';
import { taskFileNames } from '../../activities/tasks/task-tree.ts';
import type { Client } from '../../api/client.ts';
import { InputError, NotFoundError } from '../../core/errors.ts';
import { armsOf } from '../../core/experiments/arms.ts';
import { type ExperimentSpec, experimentSpecSchema } from '../../core/experiments/spec.ts';
import type { JsonObject } from '../../core/json.ts';
import { parseInput, quote } from '../../core/parse.ts';
import type { Task } from '../../core/tasks/task.ts';
import { AgentFolders, anchorFolders } from '../agent-folders.ts';
import { isTaskFile } from '../bench-task-file.ts';
import { note } from '../output.ts';
import { withAssignments } from '../spec-options.ts';
import { uploadFolder } from '../upload.ts';
import { readYamlFile } from '../yaml-file.ts';

export interface ExperimentFile {
  spec: ExperimentSpec;
  /** What the spec's tasks are relative to. */
  folder: string;
  agentFolders: AgentFolders;
}

/** The file, then `overrides`, then each `--set`. It is checked here, where the file's name is known. */
export async function readExperimentFile(
  file: string | undefined,
  overrides: JsonObject = {},
  set: readonly string[] = [],
): Promise<ExperimentFile> {
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  const tree = withAssignments({ ...(file === undefined ? {} : await readTree(file)), ...given }, set);
  const agentFolders = new AgentFolders();
  await agentFolders.freeze(tree);
  const source = [file, set.length > 0 && '--set'].filter(Boolean).join(' with ') || 'experiment';
  const spec = parseInput(experimentSpecSchema, tree, source);
  try {
    armsOf(spec);
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replace(/^experiment/, () => source)) : error;
  }
  return { spec, folder: file === undefined || 'tasks' in given ? '.' : dirname(file), agentFolders };
}

async function readTree(file: string): Promise<JsonObject> {
  const { tree, document } = await readYamlFile(file, 'an experiment is an object, with "tasks" and "arms"');
  // Only the document knows which arm is first, if their names are numbers.
  const arms = document.get('arms');
  const [first] = isMap(arms) ? arms.items.map(({ key }) => String(key)).filter((key) => key !== '<<') : [];
  const isMoved = first !== undefined && Object.keys(Object(tree.arms)).some((name) => /^\d+$/.test(name));
  return { name: basename(file, extname(file)), ...(isMoved && { baseline: first }), ...anchorFolders(tree, file) };
}

/** Uploads each folder that `entries` name or match. Any other entry is the name or digest of a stored task. */
export async function findTasks(client: Client, entries: readonly string[], folder = '.'): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const entry of entries) {
    const paths = await foldersOf(entry, folder);
    for (const path of paths) tasks.push(await uploadFolder(client, path));
    if (paths.length > 0) continue;
    const stored = await client.task(entry).catch((error) => {
      if (!(error instanceof NotFoundError)) throw error;
      const place = folder === '.' || isAbsolute(entry) ? '' : ` in ${folder}`;
      throw new NotFoundError(`tasks: ${quote(entry)} matches no task's folder${place}, and no stored task`);
    });
    tasks.push(stored);
  }
  return tasks;
}

async function foldersOf(entry: string, folder: string): Promise<string[]> {
  const within = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  if (existsSync(within(entry))) return [within(entry)];
  if (!isDynamicPattern(entry)) return [];
  const matches = await glob(entry, { cwd: folder, onlyDirectories: true, expandDirectories: false });
  // Among folders, a YAML file is more likely an experiment, or a part of a task.
  if (matches.length === 0) return (await glob(entry, { cwd: folder })).map(within).filter(isTaskFile).sort();
  const paths = matches.map((match) => within(match.replace(/\/$/, ''))).sort();
  const tasks = paths.filter((path) => taskFileNames.some((name) => existsSync(join(path, name))));
  const isApart = (path: string, task: string): boolean =>
    !`${path}/`.startsWith(`${task}/`) && !task.startsWith(`${path}/`);
  for (const path of paths)
    if (tasks.every((task) => isApart(path, task))) note(`${path} has no task.toml, and is left out.`);
  // A task's own files may hold another's, as when its workspace is a repository of tasks.
  return tasks.filter((path) => !tasks.some((task) => path.startsWith(`${task}/`)));
}
