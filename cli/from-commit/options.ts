import { constants, existsSync } from 'node:fs';
import { access, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { z } from 'zod';
import { decodeText } from '../../activities/tasks/normalise.ts';
import { testsTable } from '../../core/checks/tests.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Recipe } from '../../core/from-commit/commit-task.ts';
import { parseInput } from '../../core/parse.ts';
import { globs, seconds, text } from '../../core/tasks/task-fields.ts';
import { number } from '../numbers.ts';
import { collect } from '../spec-options.ts';

export interface Options extends Omit<Recipe, 'setupEnv'> {
  setupEnv?: string[];
  out: string;
  repeats: number;
  instruction?: string;
  model?: string;
}

const mostRepeats = 20;
const typedGlobs = z.array(z.string().transform((glob) => glob.replace(/^\.\//, ''))).pipe(globs);
const variable = z.string().regex(/^[A-Za-z_]\w*(=|$)/, 'must be NAME or NAME=VALUE');

export function addRecipeOptions(command: Command): Command {
  return command
    .requiredOption('--test <command>', 'runs the tests, without network')
    .option('--setup <command>', 'installs dependencies, once and with network')
    .option('--setup-env <name[=value]>', "a variable for setup, by default the service's; repeatable", collect)
    .option('--setup-timeout <seconds>', 'the limit on setup', number)
    .option('--image <image>', 'the Docker image to run in')
    .option('--test-files <glob>', 'which files are tests, in place of the usual names; repeatable', collect)
    .option('--ignore <glob>', 'more that setup installs, to leave out of snapshots; repeatable', collect)
    .option('--report <glob>', "the JUnit or TAP files that the test command writes, for a runner Proctor doesn't know")
    .option('--timeout <seconds>', 'the limit on one run of the tests', number);
}

/** A flag's fault is named here. Later it would be taken for a fault of every commit. */
export function recipeFrom(options: Options): Recipe {
  const flag = <T>(name: string, schema: z.ZodType<T>, value: unknown): T | undefined =>
    value === undefined ? undefined : parseInput(schema, value, name);
  flag('--repeats', z.int().min(1).max(mostRepeats), options.repeats);
  if (options.setup === undefined && (options.setupEnv || options.setupTimeout)) {
    throw new InputError('--setup-env and --setup-timeout are for the command that --setup names; add that too');
  }
  const variables = flag('--setup-env', z.array(variable), options.setupEnv)?.map((given) => {
    const [name, ...value] = given.split('=');
    return [name, value.length > 0 ? value.join('=') : `\${${name}}`];
  });
  return {
    test: parseInput(text, options.test, '--test'),
    setup: flag('--setup', text, options.setup),
    image: flag('--image', text, options.image),
    report: flag('--report', testsTable.shape.report, options.report),
    testFiles: flag('--test-files', typedGlobs, options.testFiles),
    ignore: flag('--ignore', typedGlobs, options.ignore),
    timeout: flag('--timeout', seconds, options.timeout),
    setupTimeout: flag('--setup-timeout', seconds, options.setupTimeout),
    setupEnv: variables && Object.fromEntries(variables),
  };
}

export async function readInstruction(file: string): Promise<string> {
  const content = await readFile(file).catch((error) => {
    throw new InputError(`${file}: the instruction cannot be read (${messageOf(error)})`);
  });
  const instruction = decodeText(content, file).replaceAll('\r\n', '\n').trim();
  if (instruction === '') throw new InputError(`${file}: this is empty; write what the agent is to do`);
  return instruction;
}

/** Makes nothing, so that a command which makes no task leaves no folder. */
export async function requireWritable(out: string, nearest = out): Promise<void> {
  if (!existsSync(nearest)) return requireWritable(out, dirname(nearest));
  await access(`${nearest}/.`, constants.W_OK).catch(() => {
    throw new InputError(`--out ${out}: ${nearest} is not a folder that you can write in; choose another`);
  });
}
