import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print, toJson } from '../output.ts';

export function addTrajectory(program: Command): void {
  program
    .command('trajectory')
    .description("print a run in ATIF, the format of Harbor's trajectories")
    .argument('<run>')
    .action(async (id: string) => print(await (await connect()).trajectory(id), (trajectory) => toJson(trajectory, 2)));
}
