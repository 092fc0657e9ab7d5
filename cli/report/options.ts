import { type Command, Option } from 'commander';
import {
  type AnalysisOptions,
  alternativeSchema,
  analysisOptionsSchema,
  type FailOn,
  failOnSchema,
} from '../../core/analysis/options.ts';
import { InputError } from '../../core/errors.ts';
import { parseInput } from '../../core/parse.ts';
import { number } from '../numbers.ts';
import { output } from '../output.ts';

const formats = ['terminal', 'markdown', 'csv', 'jsonl', 'json'] as const;

export interface ReportFlags extends AnalysisOptions {
  format?: (typeof formats)[number];
  failOn?: FailOn;
  check?: string;
  write?: string;
  block?: string;
  html?: string | true;
}

/** The flags of every command that prints a report. */
export function addReportOptions(command: Command): Command {
  return command
    .addOption(new Option('--format <format>', 'how to print the report (default: terminal)').choices(formats))
    .addOption(
      new Option('--fail-on <outcome>', 'exit 1 if an arm is lower, or is not proven higher or no worse').choices(
        failOnSchema.options,
      ),
    )
    .option('--level <fraction>', 'of intervals and tests (default: 0.95)', number)
    .addOption(
      new Option('--alternative <direction>', 'what is tested (default: two-sided)').choices(alternativeSchema.options),
    )
    .option('--margin <difference>', 'how much lower than the baseline would still be acceptable, such as 0.05', number)
    .option('--k <runs>', 'for pass@k and pass^k (default: the fewest repeats of any task)', number)
    .option(
      '--min-effect <difference>',
      "an inconclusive report says how many more tasks or repeats would detect this difference; 0.05 is 5 points of score (default: a tenth of the metric's range)",
      number,
    )
    .hook('preAction', () => {
      const { format } = command.opts<ReportFlags>();
      if (format === 'json') output.json = true;
      else if (format && output.json) throw new InputError(`--json and --format ${format} disagree; give one of them`);
    });
}

/** The flags that keep a report in a document. */
export function addBlockOptions(command: Command): Command {
  return command
    .addOption(new Option('--check <file>', 'exit 1 if the report in this document is out of date').conflicts('write'))
    .option('--write <file>', "put the report between this Markdown document's markers")
    .addOption(
      new Option('--html [file]', 'write it as one self-contained page, with plots (default: ID.html)').conflicts([
        'check',
        'write',
      ]),
    )
    .option('--block <name>', "which of the document's blocks (default: the report's name, or the one with none)")
    .hook('preAction', () => {
      const { check, write, block, html, format: asked } = command.opts<ReportFlags>();
      if (html !== undefined && asked && asked !== 'json')
        throw new InputError(`--html and --format ${asked} disagree; give one of them`);
      const format = asked ?? 'markdown';
      const hasDocument = (check ?? write) !== undefined;
      if (block !== undefined && !hasDocument) throw new InputError('--block needs --check FILE or --write FILE');
      if (hasDocument && format !== 'markdown' && format !== 'json')
        throw new InputError(`a document's block is Markdown; leave out --format ${format}`);
    });
}

/** Only what was given, so that the result can be laid over an experiment's own options. */
export function analysisOptionsOf(flags: ReportFlags): AnalysisOptions & { failOn?: FailOn } {
  const { level, alternative, decideBy, margin, minEffect, k, failOn } = flags;
  const given = Object.entries({ level, alternative, decideBy, margin, minEffect, k, failOn }).filter(
    ([, value]) => value !== undefined,
  );
  const schema = analysisOptionsSchema.extend({ failOn: failOnSchema.optional() });
  return parseInput(schema, Object.fromEntries(given), 'the options');
}
