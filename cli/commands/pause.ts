import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print } from '../output.ts';

export function addPause(program: Command): void {
  program
    .command('pause')
    .description("stop a run's clock and free its place, once the call in flight is done")
    .argument('<run>')
    .action(async (id: string) => {
      const run = await (await connect()).control(id, 'pause');
      print(run, () => `Paused ${run.id}. Go on with: proctor resume ${run.id}`);
    });
}
