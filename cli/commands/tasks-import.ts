import { join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { stringify } from 'smol-toml';
import { InputError } from '../../core/errors.ts';
import { globMatcher } from '../../core/globs.ts';
import { quote } from '../../core/parse.ts';
import { count } from '../../core/render/figures.ts';
import { idOf, parseInstance } from '../../core/swe-bench/instance.ts';
import { type ImportOptions, taskOf } from '../../core/swe-bench/instance-task.ts';
import { checkPlaceholders } from '../../core/swe-bench/placeholders.ts';
import type { Row } from '../../core/swe-bench/rows.ts';
import { parseTaskFile } from '../../core/tasks/task-file.ts';
import { number } from '../numbers.ts';
import { exitCodes, note, print, safe } from '../output.ts';
import { readRows } from '../swe-bench/row-files.ts';
import { writeTaskFolder } from '../task-folder.ts';

interface Options extends ImportOptions {
  out: string;
  instance?: string[];
}

export function addImport(tasks: Command): void {
  const inImage = new Option('--in-image', 'the image already holds the repository, as v5 images do');
  tasks
    .command('import')
    .description('make task folders from SWE-bench instances')
    .argument('<file...>', 'instances, in JSON or JSON Lines')
    .requiredOption('--out <folder>', 'gets a folder for each instance')
    .option('--instance <glob>', 'only these ids; repeatable', (glob, earlier: string[] = []) => [...earlier, glob])
    .option('--image <image>', 'the Docker image; classic rows need it')
    .option('--no-image', "use Proctor's default image, or bubblewrap")
    .option('--test <command>', 'runs pytest, such as "pytest {test_files}"; classic rows need it')
    .option('--repo <url>', 'a mirror or a path, in place of https://github.com/{repo}.git')
    .addOption(inImage.conflicts('repo'))
    .option('--workdir <folder>', 'where the repository is in the sandbox; /testbed for one in the image')
    .option('--setup <command>', 'installs dependencies, once and with network')
    .option('--network', 'give the agent and the tests the network')
    .option('--timeout <seconds>', 'for the tests of one instance', number, 1800)
    .addHelpText('after', '\nPlaceholders: {instance_id} {image_id} {repo} {repo_name} {version} {test_files}')
    .action(importFiles);
}

async function importFiles(files: string[], given: Options): Promise<void> {
  for (const flag of ['image', 'test', 'repo', 'setup'] as const) checkPlaceholders(`--${flag}`, given[flag] || '');
  if (given.inImage && given.image === false) throw new InputError('--in-image needs an image; leave out --no-image');
  // task.toml would take a relative path from its own folder.
  const options = given.repo && !/^[^/]*:/.test(given.repo) ? { ...given, repo: resolve(given.repo) } : given;
  const rows = chosen((await Promise.all(files.map(readRows))).flat(), options.instance);

  const items: { name: string; folder: string }[] = [];
  const refused: { name: string | null; reason: string }[] = [];
  for (const row of rows) {
    const name = idOf(row);
    try {
      items.push(await importRow({ ...row, source: name ? `${row.source} (${quote(name)})` : row.source }, options));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refused.push({ name, reason: error.message });
      note(`Refused: ${error.message}`);
    }
  }
  const summary = `Imported ${items.length} of ${count(rows.length, 'instance')} into ${safe(options.out)}.`;
  print({ items, refused }, () => summary);
  if (items.length === 0) process.exitCode = exitCodes.badInput;
}

function chosen(rows: Row[], globs: string[] | undefined): Row[] {
  if (!globs) return rows;
  const matching = (wanted: string[]): Row[] => {
    const matches = globMatcher(wanted);
    return rows.filter((row) => matches(idOf(row) ?? ''));
  };
  const idle = globs.find((glob) => matching([glob]).length === 0);
  if (idle !== undefined) throw new InputError(`--instance: no instance's id matches ${quote(idle)}`);
  return matching(globs);
}

async function importRow(row: Row, options: Options): Promise<{ name: string; folder: string }> {
  const instance = parseInstance(row);
  const task = taskOf(instance, options, row.source);
  parseTaskFile(stringify(task.settings), `${row.source}: its task.toml`);
  const folder = join(options.out, instance.instance_id);
  await writeTaskFolder(folder, task);
  return { name: instance.instance_id, folder };
}
