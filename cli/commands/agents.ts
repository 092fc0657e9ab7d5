import type { Command } from 'commander';
import { formatBytes } from '../../core/limits.ts';
import { AgentFolders } from '../agent-folders.ts';
import { connect } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .command('add')
    .description("store a command agent's folder, and print the digest that a spec can name it by")
    .argument('<folder>')
    .action(async (path: string) => {
      const folders = new AgentFolders();
      const folder = await folders.add(path);
      await folders.upload(await connect());
      print(folder, ({ digest, bytes }) => `${digest}  ${formatBytes(bytes)}`);
    });
}
