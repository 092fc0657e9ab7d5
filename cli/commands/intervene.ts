import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .argument('<message>')
    .option('--subtask <id>', 'only for this subtask, now or when it starts')
    .action(async (id: string, message: string, { subtask }: { subtask?: string }) => {
      const run = await (await connect()).control(id, 'intervene', { message, subtask });
      print(run, () => `The agent of ${run.id} reads this before its next turn.`);
    });
}
