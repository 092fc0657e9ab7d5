import type { Command } from 'commander';
import { metricNames } from '../../core/analysis/metrics.ts';
import { connect } from '../connect.ts';
import { addBlockOptions, addReportOptions, analysisOptionsOf, type ReportFlags } from '../report/options.ts';
import { printReport } from '../report/print-report.ts';

export function define(command: Command): void {
  command
    .argument('<experiment>', 'an id, or a name for the newest experiment that has it')
    .option('--metric <metric>', `${metricNames} (default: the experiment's own)`);
  addBlockOptions(addReportOptions(command)).action(async (id: string, flags: ReportFlags & { metric?: string }) => {
    const reading = { metric: flags.metric, ...analysisOptionsOf(flags) };
    await printReport(await (await connect()).experiments.report(id, reading), flags);
  });
}
