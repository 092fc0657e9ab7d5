import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { attend } from '../runs/attend.ts';
import { findTask } from '../upload.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--task <task>', 'a corrected task: a folder, or the name or digest of a stored one')
    .option('--detach', 'print the new run and do not wait for it')
    .action(async (id: string, { task, detach }: { task?: string; detach?: boolean }) => {
      const client = await connect();
      const corrected = task === undefined ? undefined : await findTask(client, task);
      await attend(client, [await client.regrade(id, { task: corrected?.digest })], { detach });
    });
}
