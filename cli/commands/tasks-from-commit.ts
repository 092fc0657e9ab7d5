import { type Command, Option } from 'commander';
import { readTemplate } from '../../activities/tasks/templates.ts';
import { InputError } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { Follower } from '../follow.ts';
import { type Commit, findCommits } from '../from-commit/commits.ts';
import { formatOutcomes } from '../from-commit/format.ts';
import { type Batch, type Made, type Rejected, tryCommit } from '../from-commit/make-task.ts';
import {
  addRecipeOptions,
  type Options,
  readInstruction,
  recipeFrom,
  requireWritable,
} from '../from-commit/options.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { exitCodes, print } from '../output.ts';
import { Repository } from '../repository.ts';

export function addFromCommit(tasks: Command): void {
  const command = tasks
    .command('from-commit')
    .description("make tasks from a repository's real fixes, by running their tests before and after")
    .argument('<repo>', 'a path, or a URL that your git can clone')
    .argument('<commit...>', 'a commit, or a range such as v1.0..main');
  addRecipeOptions(command)
    .option('--repeats <count>', 'runs before the fix, and after it, to find flaky tests', number, 3)
    .option('--instruction <file>', "the instruction, in place of the commit's message")
    .addOption(new Option('--model <model>', 'have this model write the instruction').conflicts('instruction'))
    .option('--out <folder>', 'where the task folders go', 'tasks')
    .action(fromCommit);
}

async function fromCommit(url: string, revisions: string[], options: Options): Promise<void> {
  const { out, repeats, model } = options;
  const recipe = recipeFrom(options);
  const instruction = options.instruction === undefined ? undefined : await readInstruction(options.instruction);
  const repository = await Repository.open(url);
  const commits = await findCommits(repository, revisions);
  if (instruction && commits.length > 1) {
    throw new InputError(`--instruction describes one commit, and ${commits.length} were named; name one at a time`);
  }
  await requireWritable(out);

  const service = new Follower(await connect());
  if (model) await lendKeys(service.client);
  const reporting = await readTemplate('reporting');
  const outcomes = await tryAll({ service, repository, recipe, reporting, out, repeats, instruction, model }, commits);

  const items = outcomes.filter((outcome) => 'folder' in outcome);
  const rejected = outcomes.filter((outcome) => 'reason' in outcome);
  print({ items, rejected }, formatOutcomes);
  if (items.length === 0) process.exitCode = exitCodes.gate;
  if (rejected.some(({ reason }) => reason === 'infrastructure')) process.exitCode = exitCodes.infrastructure;
}

/** As many commits at once as the service has places. A fault that is no one commit's stops any more from starting. */
async function tryAll(batch: Batch, commits: readonly Commit[]): Promise<(Made | Rejected)[]> {
  const { concurrency } = await batch.service.client.service();
  const waiting = [...commits.entries()];
  const outcomes: (Made | Rejected)[] = [];
  const work = async (): Promise<void> => {
    try {
      for (let next = waiting.shift(); next; next = waiting.shift())
        outcomes[next[0]] = await tryCommit(batch, next[1]);
    } finally {
      waiting.length = 0;
    }
  };
  for (const result of await Promise.allSettled(Array.from({ length: concurrency }, work))) {
    if (result.status === 'rejected') throw result.reason;
  }
  return outcomes;
}
