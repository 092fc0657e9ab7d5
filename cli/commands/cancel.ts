import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.argument('<run>').action(async (id: string) => {
    const client = await connect();
    let run = await client.control(id, 'cancel');
    for (; !run.endedAt; run = await client.run(id)) await sleep(100);
    print(run, () => `${run.id} is ${run.state}.`);
  });
}
