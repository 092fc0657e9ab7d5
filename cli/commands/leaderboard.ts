import { type Command, Option } from 'commander';
import { leaderboardDocument } from '../../core/leaderboard/document.ts';
import { type LeaderboardQuery, scoreNameSchema } from '../../core/leaderboard/shapes.ts';
import { connect } from '../connect.ts';
import { printDocument } from '../print-document.ts';

const tasksInTerminal = 3;

export function define(command: Command): void {
  command
    .option('--task <task...>', 'only these tasks, by name or digest')
    .option('--setup <hash...>', 'only these set-ups, over the tasks that all of them have')
    .option('--experiment <experiment...>', 'only the runs of these experiments')
    .option('--agent <agent...>', 'only these agents')
    .addOption(new Option('--rank-by <score>', 'what to rank by (default: composite)').choices(scoreNameSchema.options))
    .addOption(new Option('--format <format>', 'how to print it').choices(['terminal', 'markdown', 'json']))
    .action(async ({ format = 'terminal', ...query }: LeaderboardQuery & { format?: string }) => {
      const board = await (await connect()).comparisons.leaderboard(query);
      const isBrief = format === 'terminal' && !query.task;
      await printDocument(board, leaderboardDocument(board, isBrief ? tasksInTerminal : undefined), format);
    });
}
