import type { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { count } from '../../core/render/figures.ts';
import { formatPercent } from '../../core/render/run-figures.ts';
import { type Prediction, parsePredictions } from '../../core/swe-bench/prediction.ts';
import { type Resolution, type Tally, tallyOf } from '../../core/swe-bench/resolution.ts';
import { connect } from '../connect.ts';
import { exitCodes, note, oneLine, print, table, toJson } from '../output.ts';
import { awaitGrading, findInstances, startGrading } from '../swe-bench/grade-predictions.ts';
import { readRows } from '../swe-bench/row-files.ts';

export function define(predictions: Command): void {
  predictions
    .command('grade')
    .description("apply each task's patch from a predictions file, and print how many are resolved")
    .argument('<file>', 'JSON Lines, a JSON array, or an object keyed by instance id')
    .argument('<task...>', 'a folder, or the name or digest of a stored task')
    .option('--again', 'make new runs, even for patches that have been graded')
    .option('--detach', 'print what is graded so far, and do not wait for the rest')
    .action(grade);

  predictions
    .command('export')
    .description("print ended runs' changes as a predictions file, in JSON Lines")
    .argument('<run...>')
    .option('--name <name>', "the model_name_or_path of every row; by default each run's model")
    .action(exportRuns);
}

async function grade(file: string, given: string[], options: { again?: boolean; detach?: boolean }): Promise<void> {
  const predictions = parsePredictions(await readRows(file));
  const client = await connect();
  const tasks = await findInstances(client, given);
  const unknown = [...predictions.keys()].filter((id) => !tasks.has(id));
  const example = quote(unknown[0] ?? '');
  if (unknown.length === predictions.size) {
    throw new InputError(`${file}: none of its ids, such as ${example}, is the name of one of the tasks`);
  }
  if (unknown.length > 0) note(`Leaving out ${count(unknown.length, 'prediction')} with no task, such as ${example}.`);

  process.once('SIGINT', () => {
    note('\nDetached. The runs go on, and the same command without --again picks them up.');
    process.exit(130);
  });
  const started: Resolution[] = [];
  for (const [id, task] of tasks) started.push(await startGrading(client, task, predictions.get(id), options));
  const tally = tallyOf(options.detach ? started : await awaitGrading(client, started));
  print({ ...tally, unknown }, formatTally);
  if (tally.outcomes.errored > 0) process.exitCode = exitCodes.infrastructure;
}

function formatTally({ total, resolved, outcomes, items }: Tally): string {
  const rows = items.map(({ instanceId, outcome, run, detail }) => [instanceId, outcome, run ?? '', oneLine(detail)]);
  const rest = Object.entries(outcomes).flatMap(([outcome, runs]) =>
    runs > 0 && outcome !== 'resolved' ? `, ${runs} ${outcome}` : [],
  );
  const summary = `Resolved ${resolved} of ${total} (${formatPercent((100 * resolved) / total)})${rest.join('')}.`;
  return `${table([['INSTANCE', 'OUTCOME', 'RUN', 'DETAIL'], ...rows])}\n\n${summary}`;
}

async function exportRuns(ids: string[], { name }: { name?: string }): Promise<void> {
  const client = await connect();
  const byInstance = new Map<string, Prediction>();
  for (const id of new Set(ids)) {
    const prediction = await client.prediction(id);
    const { instance_id: task, model_name_or_path: model } = prediction;
    if (byInstance.has(task)) {
      throw new InputError(`${id}: this is a second run of ${quote(task)}, and a predictions file holds one for each`);
    }
    byInstance.set(task, { ...prediction, model_name_or_path: name ?? model });
  }
  print({ items: [...byInstance.values()] }, ({ items }) => items.map((row) => toJson(row)).join('\n'));
}
