import { type Command, Option } from 'commander';
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { generateTasks } from '../../core/induction/generate.ts';
import type { Proposal } from '../../core/induction/induction-task.ts';
import { parseTaskList } from '../../core/induction/task-file.ts';
import { proposingFolder } from '../../core/induction/task-folders.ts';
import { limits } from '../../core/limits.ts';
import { parseInput } from '../../core/parse.ts';
import { dollars, whole } from '../../core/render/figures.ts';
import { connect } from '../connect.ts';
import { formatYield, proposalsOf, storeFolder, writeProposals, yieldOf } from '../induction-tasks.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { exitCodes, note, print } from '../output.ts';
import { readText } from '../read-text.ts';
import { watch } from '../runs/watch.ts';
import { collect, specFrom } from '../spec-options.ts';

interface Proposing {
  out: string;
  count: number;
  model?: string;
  topic?: string;
  set?: string[];
  run?: string;
}

const generationSchema = z.object({
  seed: z.int().nonnegative(),
  count: z.int().positive().max(10_000),
  depth: z.int().positive().max(6),
});

export function addInduction(tasks: Command): void {
  const induction = tasks.command('induction').description('make tasks in which a function is found from examples');
  const source = (name: string, description: string): Command =>
    induction.command(name).description(description).requiredOption('--out <folder>', 'gets a folder for each task');

  source('generate', 'from a seeded generator of list programs')
    .option('--count <n>', 'how many to try', number, 20)
    .option('--seed <n>', 'the same seed gives the same tasks', number, 1)
    .option('--depth <n>', 'operations in each program, from 1 to 6', number, 2)
    .action((flags: { out: string }) =>
      write(generateTasks(parseInput(generationSchema, flags, 'generate')), flags.out),
    );

  source('import', 'from a file')
    .argument('<file>', 'tasks, in JSON or JSON Lines')
    .action(async (file: string, { out }: { out: string }) => {
      const text = await readText(file, 'JSON', limits.resultsBytes);
      const proposals = parseTaskList(text.replace(/^\uFEFF/, ''), file);
      await write(proposals, out);
      // A generator or a model is expected to miss. A task that a user wrote must not drop out of a script unnoticed.
      if (proposals.some((proposal) => 'problem' in proposal)) process.exitCode ??= exitCodes.gate;
    });

  const earlier = new Option('--run <run>', 'ask no model, and take the proposals of this earlier run');
  source('propose', 'from a model, whose hidden functions are run in a sandbox')
    .option('--model <model>', 'the proposer')
    .option('--count <n>', 'how many to ask for', number, 20)
    .option('--topic <text>', 'what the functions are to be about')
    .option('--set <key=value>', "one field of the run's spec, such as budget.usd=2; repeatable", collect)
    .addOption(earlier.conflicts(['model', 'count', 'topic', 'set']))
    .action(propose);
}

async function propose({ out, count: samples, model, topic, set, run: earlier }: Proposing): Promise<void> {
  if (!model && !earlier) throw new InputError('give --model, or --run for proposals that are already paid for');
  const spec = await specFrom({ agent: 'sample', model, set: [`samples=${samples}`, ...(set ?? [])] }, 'to come');
  const client = await connect();
  await lendKeys(client);
  const run = earlier
    ? await client.run(earlier)
    : await client.submit({ ...spec, task: await storeFolder(client, proposingFolder(topic)) });
  if (!earlier) note(`If this is interrupted, the run goes on. Take its proposals with --run ${run.id}`);
  const [{ usage } = run] = await watch(client, [run]);
  const tokens = usage.inputTokens === null ? null : whole(usage.inputTokens + (usage.outputTokens ?? 0));
  note(
    `The proposer took ${tokens ?? 'an unknown number of'} tokens, for ${dollars(usage.usd) ?? 'an unknown price'}.`,
  );
  await write(await proposalsOf(client, run.id), out, { run: run.id, usage });
}

async function write(proposals: readonly Proposal[], out: string, more: object = {}): Promise<void> {
  const items = await writeProposals(proposals, out);
  print({ items, ...yieldOf(proposals), ...more }, formatYield);
  if (items.length === 0) process.exitCode = 'run' in more ? exitCodes.gate : exitCodes.badInput;
}
