import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import type { Client } from '../../api/client.ts';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { extensionSchema, type Retry } from '../../core/experiments/spec.ts';
import { rewardSchema } from '../../core/induction/rewards.ts';
import { parseInput } from '../../core/parse.ts';
import { connect } from '../connect.ts';
import { findTasks } from '../experiments/experiment-file.ts';
import { formatCells, formatExperiment, formatExperiments } from '../experiments/format.ts';
import { attendExperiment, watchExperiment } from '../experiments/watch.ts';
import { Follower } from '../follow.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { note, output, print } from '../output.ts';
import { addReportOptions, analysisOptionsOf, type ReportFlags } from '../report/options.ts';
import { collect, withAssignments } from '../spec-options.ts';

type Waiting = ReportFlags & { wait?: boolean };
type Listing = Record<string, string | number | undefined>;

export function define(experiments: Command): void {
  const onOne = (name: string, description: string): Command =>
    experiments.command(name).description(description).argument('<experiment>', 'an id, or a name for the newest');
  const waitable = (name: string, description: string): Command =>
    addReportOptions(onOne(name, description).option('--wait', 'wait for its end, and print the report'));

  experiments
    .command('list', { isDefault: true })
    .description('list experiments, newest first')
    .option('--state <state>', 'running, paused, finished or cancelled')
    .option('--name <name>', 'only those of this name')
    .option('--limit <n>', 'how many', number, 20)
    .option('--after <experiment>', 'start below this one')
    .action(async (query: Listing) => {
      const page = await (await connect()).experiments.list(query);
      print(page, ({ items }) => formatExperiments(items));
      if (page.next) note(`There are more: add --after ${page.next}`);
    });

  waitable('show', 'show its ledger, spend and forecast').action(async (id: string, flags: Waiting) => {
    const client = await connect();
    await printOrAttend(client, await client.experiments.get(id), flags);
  });

  onOne('cells', 'list every planned run in order, with its attempts')
    .option('--standing <standing>', 'scored, partial, errored, cancelled or pending')
    .option('--limit <n>', 'how many', number, 1000)
    .option('--after <position>', 'start after this one')
    .action(async (id: string, query: Listing) => {
      const page = await (await connect()).experiments.cells(id, query);
      print(page, ({ items }) => formatCells(items));
      if (page.next) note(`There are more: add --after ${page.next}`);
    });

  onOne('groups', "print each run's candidates, rewards and advantages as JSON Lines, for a GRPO trainer")
    .option('--arm <arm>', 'only this arm')
    .option('--round <n>', 'only this round, from 0', number)
    .addOption(
      new Option('--reward <reward>', "in place of each arm's own, or of verified").choices(rewardSchema.options),
    )
    .action(async (id: string, query: Listing) => {
      const lines = await (await connect()).experiments.groups(id, query);
      if (!output.json) return pipeline(lines, process.stdout, { end: false });
      const items = (await text(lines)).split('\n').flatMap((line): unknown => (line ? JSON.parse(line) : []));
      print({ items }, () => '');
    });

  onOne('pause', 'let the calls in flight finish, and start nothing new').action(async (id: string) =>
    print(await (await connect()).experiments.control(id, 'pause'), formatExperiment),
  );

  waitable('resume', 'go on after a pause, a pilot or a mended key').action((id: string, flags: Waiting) =>
    goOn(flags, (client) => client.experiments.control(id, 'resume')),
  );

  onOne('cancel', 'cancel its runs, and give no verdict').action(async (idOrName: string) => {
    const client = await connect();
    const { id } = await client.experiments.control(idOrName, 'cancel');
    print(await watchExperiment(new Follower(client), id), formatExperiment);
  });

  waitable('retry', 'run again what infrastructure ended, from its last sound turn')
    .option('--cancelled', 'also take up cancelled runs, or a cancelled experiment')
    .option('--afresh', 'begin each run again')
    .action((id: string, { cancelled, afresh, ...flags }: Retry & Waiting) =>
      goOn(flags, (client) => client.experiments.retry(id, { cancelled, afresh })),
    );

  waitable('extend', 'add repeats or tasks, or move a cap; the report counts it as a further look')
    .option('--repeats <n>', 'this many more of every task', number)
    .option('--task <task...>', 'folders, globs or stored tasks')
    .option('--budget <cap=amount>', 'a new cap: usd, tokens or wallSeconds; repeatable', collect)
    .action((id: string, flags: Waiting & { repeats?: number; task?: string[]; budget?: string[] }) => {
      const { repeats, task, budget } = flags;
      const extension = parseInput(
        extensionSchema,
        { repeats, budget: budget && withAssignments({}, budget) },
        'extend',
      );
      return goOn(flags, async (client) => {
        const tasks = task && (await findTasks(client, task)).map(({ digest }) => digest);
        return client.experiments.extend(id, { ...extension, tasks });
      });
    });
}

/** For a command after which models are called. */
async function goOn(flags: Waiting, command: (client: Client) => Promise<Experiment>): Promise<void> {
  // A bad option must be refused before anything starts to spend.
  analysisOptionsOf(flags);
  const client = await connect();
  await lendKeys(client);
  await printOrAttend(client, await command(client), flags);
}

async function printOrAttend(client: Client, experiment: Experiment, flags: Waiting): Promise<void> {
  const reading = analysisOptionsOf(flags);
  // A gate that did not wait would pass whatever the runs show, and the other options would do nothing.
  const wantsReport = Object.keys(reading).length > 0 || ['markdown', 'csv', 'jsonl'].includes(flags.format ?? '');
  if (flags.wait || wantsReport) await attendExperiment(client, experiment.id, flags, reading);
  else print(experiment, formatExperiment);
}
