import { basename } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { testNameSchema } from '../../core/analysis/options.ts';
import type { Interval } from '../../core/analysis/report.ts';
import { limits } from '../../core/limits.ts';
import { decimalMarks } from '../../core/rows/numbers.ts';
import type { Exclusion, Reading } from '../../core/rows/read-results.ts';
import { readText } from '../read-text.ts';
import { addBlockOptions, addReportOptions, analysisOptionsOf, type ReportFlags } from '../report/options.ts';
import { printReport } from '../report/print-report.ts';

export function define(command: Command): void {
  command
    .argument('<file>', 'JSON Lines or CSV, with a row for each run')
    .requiredOption('--task-field <field>', 'names the task')
    .requiredOption('--arm-field <field>', 'names the arm')
    .requiredOption('--metric <field>', 'holds the result: a number, or true or false')
    .option('--baseline <arm>', 'what the other arms are compared with (default: the first in the file)')
    .option('--exclude <field=value>', 'do not score such rows; may be repeated', addExclusion)
    .option('--range <low..high>', 'the values that the metric can have, or none; others count as errored', range)
    .option('--cost-field <field>', "holds a run's cost in dollars")
    .option('--tokens-field <field>', "holds a run's tokens")
    .option('--seconds-field <field>', "holds a run's time in seconds")
    .addOption(new Option('--decimal <mark>', 'how to read a number such as 1,234').choices(decimalMarks))
    .addOption(
      new Option('--decide-by <test>', 'the deciding test (default: acrossTasks from ten tasks on)').choices(
        testNameSchema.options,
      ),
    );
  addBlockOptions(addReportOptions(command)).action(analyze);
}

async function analyze(file: string, flags: Reading & ReportFlags): Promise<void> {
  const options = analysisOptionsOf(flags);
  const { readResults } = await import('../../core/rows/read-results.ts');
  const { buildReport } = await import('../../core/analysis/build-report.ts');
  const text = await readText(file, 'CSV or JSON Lines', limits.resultsBytes);
  const { observations, ...design } = readResults(text, file, flags);
  const report = buildReport(observations, {
    id: null,
    name: basename(file),
    metric: flags.metric,
    ...design,
    ...options,
  });
  await printReport(report, flags);
}

function addExclusion(text: string, earlier: readonly Exclusion[] = []): Exclusion[] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('It must be a field and a value, such as status=error.');
  return [...earlier, { field: text.slice(0, at), value: text.slice(at + 1) }];
}

function range(text: string): Interval | 'none' {
  if (text === 'none') return text;
  const [, low, high] = /^(-?\d{1,15}(?:\.\d+)?)\.\.(-?\d{1,15}(?:\.\d+)?)$/.exec(text) ?? [];
  if (Number(low) < Number(high)) return [Number(low), Number(high)];
  throw new InvalidArgumentError('It must be a lower and a higher number, such as 0..100, or none.');
}
