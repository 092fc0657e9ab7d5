import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--after-task', 'let the running subtask or wave end first')
    .action(async (id: string, { afterTask }: { afterTask?: boolean }) => {
      const run = await (await connect()).control(id, 'pause', { afterTask });
      const when = run.state === 'paused' ? 'is paused' : 'pauses when its running subtask or wave has ended';
      print(run, () => `Run ${run.id} ${when}. Go on with: proctor resume ${run.id}`);
    });
}
