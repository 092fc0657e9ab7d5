import type { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { Transfers } from '../runs/transfers.ts';

export function define(command: Command): void {
  command.argument('<folder...>', "a result folder, a folder that holds some, or one run's tar.gz").action(importRuns);
}

async function importRuns(given: string[]): Promise<void> {
  const { archiveOf, findResults } = await import('../../activities/results/read-folder.ts');
  const client = await connect();
  const transfers = new Transfers();
  for (const top of new Set(given)) {
    const found = await findResults(top);
    for (const path of found.length > 0 ? found : [top]) {
      await transfers.attempt({ path }, async () => {
        if (found.length === 0) throw new InputError('there is no result folder here; make some with: proctor export');
        return client.results.import(await archiveOf(path));
      });
    }
  }
  transfers.report();
}
