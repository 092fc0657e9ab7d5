import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print, toJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .action(async (id: string) => print(await (await connect()).trajectory(id), (trajectory) => toJson(trajectory, 2)));
}
