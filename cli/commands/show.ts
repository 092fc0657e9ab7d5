import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { print } from '../output.ts';
import { formatRun } from '../runs/format.ts';
import { watch } from '../runs/watch.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--wait', 'show live progress until it ends')
    .action(async (id: string, { wait }: { wait?: boolean }) => {
      const client = await connect();
      const run = await client.run(id);
      if (!wait || run.endedAt) return print(run, formatRun);
      detachOnInterrupt([id]);
      const [ended = run] = await watch(client, [run]);
      print(ended, formatRun);
    });
}
