import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { number } from '../numbers.ts';
import { note, print } from '../output.ts';
import { formatRuns } from '../runs/format.ts';

const noRuns = 'No runs. Start one with: proctor run TASK --model PROVIDER/MODEL';

export function define(command: Command): void {
  command
    .option('--state <state>', 'queued, running, paused, finished, cancelled or errored')
    .option('--task <task>', 'a name or a digest')
    .option('--experiment <experiment>', "only an experiment's runs, earlier attempts included")
    .option('--limit <n>', 'how many', number, 50)
    .option('--after <run>', 'start below this run')
    .action(async (query: { state?: string; task?: string; experiment?: string; limit: number; after?: string }) => {
      const page = await (await connect()).runs(query);
      const { limit: _, ...filters } = query;
      const none = Object.keys(filters).length > 0 ? 'No run matches.' : noRuns;
      print(page, ({ items }) => (items.length > 0 ? formatRuns(items) : none));
      if (page.next) note(`There are more: add --after ${page.next}`);
    });
}
