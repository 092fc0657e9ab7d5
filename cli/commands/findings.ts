import type { Command } from 'commander';
import { InputError, UnavailableError } from '../../core/errors.ts';
import { type Ground, huntTaskOf } from '../../core/findings/finding-task.ts';
import { parseInput } from '../../core/parse.ts';
import { seconds } from '../../core/tasks/task-fields.ts';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { requireBaseline, verdictOf } from '../findings/baseline.ts';
import { formatHarvest } from '../findings/format.ts';
import { writeFindings } from '../findings/write-findings.ts';
import { Follower } from '../follow.ts';
import { nameOf } from '../from-commit/make-task.ts';
import { addRecipeOptions, type Options, recipeFrom, requireWritable } from '../from-commit/options.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { exitCodes, note, print } from '../output.ts';
import { Repository, withoutCredentials } from '../repository.ts';
import { watch } from '../runs/watch.ts';
import { collect, specFrom } from '../spec-options.ts';
import { uploadDraft } from '../upload.ts';

interface FindingsOptions extends Options {
  commit: string;
  focus?: string;
  scriptTimeout?: number;
  set?: string[];
  run?: string;
}

const usualTurns = 100;

export function define(command: Command): void {
  command
    .argument('<repo>', 'a path, or a URL that your git can clone')
    .requiredOption('--model <model>', "the reviewer's");
  addRecipeOptions(command)
    .option('--commit <commit>', 'what to review', 'HEAD')
    .option('--focus <text>', 'where to look, or what for')
    .option('--repeats <count>', 'how often a script must hold', number, 3)
    .option('--script-timeout <seconds>', 'the limit on one run of a script; 60 by default', number)
    .option('--set <key=value>', "one field of the reviewer's run spec, such as budget.usd=5; repeatable", collect)
    .option('--run <run>', 'collect from the run that this same command began earlier')
    .option('--out <folder>', 'where the task folders go', 'findings')
    .action(findings);
}

async function findings(url: string, options: FindingsOptions): Promise<void> {
  const { model, out, repeats, set = [] } = options;
  const recipe = recipeFrom(options);
  const scriptTimeout = parseInput(seconds.optional(), options.scriptTimeout, '--script-timeout');
  const given = await specFrom({ agent: 'reviewer', model, set }, 'to come');
  if (given.agent !== 'reviewer') throw new InputError('--set agent: only the reviewer agent can report findings');
  const repository = await Repository.open(url);
  const commit = await repository.commit(options.commit);
  const listing = await repository.git(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]);
  const repo = { url: withoutCredentials(repository.url), commit };
  const ground: Ground = { repo, paths: listing.toString().split('\0').slice(0, -1), recipe, repeats, scriptTimeout };
  await requireWritable(out);

  const service = new Follower(await connect());
  await lendKeys(service.client);
  const task = await uploadDraft(
    service.client,
    `findings-in-${nameOf(repository)}`,
    huntTaskOf(ground, options.focus),
  );
  const spec = { ...given, task: task.digest, budget: { turns: usualTurns, ...given.budget } };
  if (!options.run) {
    await service.client.submit(spec, { dryRun: true });
    await requireBaseline(service, ground);
  }
  const begun = await (options.run ? service.client.run(options.run) : service.client.submit(spec));
  if (begun.task.digest !== task.digest) {
    throw new InputError(`--run: ${begun.id} was begun on another commit or with other options; repeat that command`);
  }
  note(`${begun.id}: reviewing ${commit.slice(0, 8)}. If you leave, add to this command: --run ${begun.id}`);
  detachOnInterrupt([begun.id]);
  await watch(service.client, [begun]);

  const { run, verdict } = await verdictOf(service, begun.id);
  if (!verdict?.claims) {
    const cause = run.error?.message ?? verdict?.check.detail ?? `it was ${run.state}`;
    throw new UnavailableError(`the claims of ${run.id} could not be tried: ${cause}`);
  }
  const harvest = await writeFindings({ ground, repository, out }, run, verdict.claims);
  print({ ...harvest, run }, formatHarvest);
  if (harvest.items.length === 0) process.exitCode = exitCodes.gate;
  if (run.state === 'errored') process.exitCode = exitCodes.infrastructure;
}
