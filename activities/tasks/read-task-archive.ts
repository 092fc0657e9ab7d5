import { parseCompose } from '../../core/compose/compose.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { suiteOf } from '../../core/findings/suite.ts';
import { planFileSchema, type Subtask } from '../../core/harness/plan.ts';
import { parseInput } from '../../core/parse.ts';
import { startingFiles } from '../../core/tasks/environment.ts';
import type { TaskFiles } from '../../core/tasks/harbor-settings.ts';
import { inTaskLayout, parseFixture } from '../../core/tasks/project-fixture.ts';
import type { Task } from '../../core/tasks/task.ts';
import { label } from '../../core/tasks/task-fields.ts';
import { includeOf, parseTaskFile, type TaskSettings } from '../../core/tasks/task-file.ts';
import { vetChecks } from '../inspection/vet-checks.ts';
import { digestOf } from './digest.ts';
import { withoutIgnored } from './harbor-ignore.ts';
import { parseInstruction } from './instruction.ts';
import { cheatsOf, checkLayout } from './layout.ts';
import { refuseEscapingLinks } from './links.ts';
import { decodeText, normalise } from './normalise.ts';
import { buildTree, findTaskFolder, type TaskTree } from './task-tree.ts';
import { withTrailers } from './trailers.ts';
import { unpackArchive } from './unpack-archive.ts';

export interface TaskArchiveOptions {
  /** The folder's name, for an archive that has no top-level folder. */
  name?: string | undefined;
  /** How messages name the folder, such as `fixtures/tasks/ledger`. */
  source?: string | undefined;
}

/** Validates an uploaded tar.gz, wholly in memory. `files` is sorted, parents first, with every parent present. */
export async function readTaskArchive(
  archive: Buffer,
  options: TaskArchiveOptions = {},
): Promise<{ task: Task; files: TreeEntry[] }> {
  const archiveSource = options.source?.replace(/\/$/, '') ?? options.name ?? 'the uploaded task';
  const folder = findTaskFolder(await unpackArchive(archive, archiveSource), archiveSource);
  const source = options.source ? archiveSource : (folder.name ?? archiveSource);

  const uploaded = buildTree(withoutIgnored(folder.entries).map(normalise), source);
  refuseEscapingLinks(uploaded, source);
  const taskFile = uploaded.has('task.toml') ? 'task.toml' : 'meta.toml';
  const read = taskFile === 'task.toml' ? readTask : readFixture;
  const { tree, settings, instruction } = read(uploaded, readText(uploaded, taskFile, source), source);
  checkLayout(tree, settings, source, taskFile);
  await vetChecks(settings, `${source}/${taskFile}`, (path) => readText(tree, path, source));

  const name = nameOf(settings.name ?? folder.name ?? options.name, source);
  const files = [...tree.values()];
  const { steps } = settings;
  const paths = startingFiles(files).map(({ path }) => path);
  const suite = suiteOf(settings.checks, paths);
  const task: Task = {
    ...settings,
    protected: [...settings.protected, ...suite.tests, ...suite.settings],
    name,
    digest: digestOf(name, files),
    workspaceDigest: digestOf('', startingFiles(files)),
    instruction,
    history: settings.history && (await withTrailers(settings.history)),
    plan: tree.has('plan.json') ? parsePlan(readText(tree, 'plan.json', source), `${source}/plan.json`) : null,
    hasSolution:
      tree.has('solution/solve.sh') ||
      (steps.length > 0 && steps.every(({ name }) => tree.has(`steps/${name}/solution/solve.sh`))),
    cheats: cheatsOf(tree),
  };
  return { task, files };
}

interface Reading {
  tree: TaskTree;
  settings: TaskSettings;
  instruction: string;
}

function readTask(tree: TaskTree, toml: string, source: string): Reading {
  const absent = Object.keys(includeOf(toml, `${source}/task.toml`)).find((path) => !tree.has(path));
  if (absent) {
    const cause = 'this is missing; the service reads no "proctor.include", so send these files too, as the CLI does';
    throw new InputError(`${source}/${absent}: ${cause}`);
  }
  const others = filesOf(tree, source);
  const settings = parseTaskFile(toml, `${source}/task.toml`, others);
  return { tree, settings, instruction: settings.steps[0]?.instruction ?? others.instruction('instruction.md') };
}

function readFixture(uploaded: TaskTree, toml: string, source: string): Reading {
  const tree = buildTree(inTaskLayout([...uploaded.values()], toml, source), source);
  const others = filesOf(tree, source);
  const start = startingFiles([...tree.values()]).map(({ path }) => path);
  const settings = parseFixture(toml, `${source}/meta.toml`, others, start);
  return { tree, settings, instruction: others.instruction('prompt.txt') };
}

function filesOf(tree: TaskTree, source: string): TaskFiles {
  return {
    has: (path) => tree.has(path),
    compose(folder) {
      const path = `${folder}/docker-compose.yaml`;
      return tree.has(path) ? parseCompose(readText(tree, path, source), `${source}/${path}`) : null;
    },
    instruction: (path) => parseInstruction(readText(tree, path, source), `${source}/${path}`),
  };
}

function nameOf(name: string | undefined, source: string): string {
  if (name === undefined) {
    throw new InputError(`${source}: it has no name; archive the folder itself, or set [task] name in task.toml`);
  }
  // macOS may spell an accent in a folder's name as two code points, where a keyboard types one.
  return parseInput(label, name.normalize('NFC'), `${source}: the task's name`);
}

function parsePlan(json: string, source: string): Subtask[] {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new InputError(`${source}: this is not JSON: ${messageOf(error)}`);
  }
  return parseInput(planFileSchema, value, source).subtasks;
}

function readText(tree: TaskTree, path: string, source: string): string {
  const entry = tree.get(path);
  if (!entry) throw new InputError(`${source}/${path}: this file is missing, and the task needs it`);
  if (entry.kind !== 'file') throw new InputError(`${source}/${path}: this must be a file, not a ${entry.kind}`);
  return decodeText(entry.content, `${source}/${path}`);
}
