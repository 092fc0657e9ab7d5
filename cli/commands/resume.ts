import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { lendKeys } from '../lend-keys.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.argument('<run>').action(async (id: string) => {
    const client = await connect();
    await lendKeys(client);
    print(
      await client.control(id, 'resume'),
      (run) => `Resumed ${run.id}. Watch it with: proctor show ${run.id} --wait`,
    );
  });
}
