import type { Command } from 'commander';
import { attend } from '../attend.ts';
import { connect } from '../connect.ts';
import { findTask } from '../upload.ts';

export function addRegrade(program: Command): void {
  program
    .command('regrade')
    .description("grade an ended run's work again, with no model call, and show which checks changed")
    .argument('<run>')
    .option('--task <task>', 'a corrected task: a folder, or the name or digest of a stored one')
    .option('--detach', 'print the new run and do not wait for it')
    .action(async (id: string, { task, detach }: { task?: string; detach?: boolean }) => {
      const client = await connect();
      const corrected = task === undefined ? undefined : await findTask(client, task);
      await attend(client, [await client.regrade(id, { task: corrected?.digest })], { detach });
    });
}
