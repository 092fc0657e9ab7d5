import type { Command } from 'commander';
import { findService } from '../connect.ts';
import { print, table } from '../output.ts';

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('say whether the service is running, and where')
    .action(async () => {
      const client = await findService();
      if (!client) return print({ running: false }, () => 'The service is not running.');
      print({ running: true, url: client.url, ...(await client.service()) }, (service) =>
        table([
          ['API', `${service.url}/v1`],
          ['Temporal', service.temporal.address],
          ['Temporal UI', service.temporal.uiUrl ?? 'external'],
          ['database', service.database],
          ['sandbox', service.sandbox ?? 'none yet'],
          ['runs', `${service.unfinishedRuns} unfinished, ${service.concurrency} at once`],
          ['process', `${service.pid}, version ${service.version}${service.background ? ', exits when idle' : ''}`],
          ['data folder', service.home],
        ]),
      );
    });
}
