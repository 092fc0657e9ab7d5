import type { Command } from 'commander';
import type { ForkRequest } from '../../core/fork.ts';
import { connect } from '../connect.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { attend } from '../runs/attend.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .requiredOption('--turn <n>', 'the last turn to keep, as `proctor events` numbers them', number)
    .option('--model <model>', 'go on with another model')
    .option('--message <text>', "a message for the agent's next turn")
    .option('--detach', 'print the new run and do not wait for it')
    .action(async (id: string, { detach, ...request }: ForkRequest & { detach?: boolean }) => {
      const client = await connect();
      await lendKeys(client);
      await attend(client, [await client.fork(id, request)], { detach });
    });
}
