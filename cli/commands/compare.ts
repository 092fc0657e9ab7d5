import { type Command, Option } from 'commander';
import { metricNames } from '../../core/analysis/metrics.ts';
import { testNameSchema } from '../../core/analysis/options.ts';
import { planDocument } from '../../core/comparison/plan-document.ts';
import type { ComparisonRequest } from '../../core/comparison/request.ts';
import { runSetOf, setForms } from '../../core/comparison/run-set-text.ts';
import { InputError } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { printDocument } from '../print-document.ts';
import { addReportOptions, analysisOptionsOf, type ReportFlags } from '../report/options.ts';
import { printReport } from '../report/print-report.ts';
import { collect } from '../spec-options.ts';

type Flags = ReportFlags &
  Omit<ComparisonRequest, 'baseline' | 'candidate' | 'tasks'> & { task?: string[]; plans?: boolean; model?: string };

export function define(command: Command): void {
  command
    .argument('<baseline>', setForms)
    .argument('<candidate>', 'likewise')
    .option('--metric <metric>', `${metricNames} (default: score)`)
    .option('--vary <field>', 'a field that may differ, such as model or budget.seconds; repeatable', collect)
    .option('--task <task>', 'only the runs of this task, by name or digest; repeatable', collect)
    .option('--shared-tasks', 'leave out the tasks that only one set has')
    .option('--allow-missing', 'go on without the runs that cannot be pooled; they stay in the ledger')
    .option('--allow-partial', 'score partial runs by the checks that ran')
    .option('--allow-invalid', 'score forks and steered runs, and go on without errored ones')
    .option('--bootstrap', "add a percentile bootstrap's interval, which is too narrow on small designs")
    .option('--seed <n>', 'for the bootstrap, and for tests too large to be exact', number)
    .addOption(new Option('--decide-by <test>', 'the test that gives the verdict').choices(testNameSchema.options))
    .option('--plans', 'compare two planned runs subtask by subtask')
    .option('--model <model>', 'with --plans: the model that matches the subtasks');
  addReportOptions(command).action((baseline: string, candidate: string, flags: Flags) =>
    (flags.plans ? comparePlans : compareSets)(baseline, candidate, flags),
  );
}

async function compareSets(baseline: string, candidate: string, flags: Flags): Promise<void> {
  const { format: _, task: tasks, model, ...options } = flags;
  if (model) throw new InputError('--model goes with --plans; to let the models differ, use --vary model');
  const sets = { baseline: runSetOf(baseline), candidate: runSetOf(candidate) };
  const request = { ...options, ...analysisOptionsOf(flags), ...sets, tasks };
  await printReport(await (await connect()).comparisons.runs(request), flags);
}

async function comparePlans(baseline: string, candidate: string, flags: Flags): Promise<void> {
  const { plans: _, model, format, ...others } = flags;
  if (Object.keys(others).length > 0 || format === 'csv')
    throw new InputError('--plans gives no verdict, so it takes only --model, and a --format other than csv');
  const client = await connect();
  if (model) await lendKeys(client);
  const comparison = await client.comparisons.plans({ baseline, candidate, model });
  await printDocument(comparison, planDocument(comparison), format);
}
