import type { Command } from 'commander';
import { findService } from '../connect.ts';
import { print, table } from '../output.ts';

export function define(command: Command): void {
  command.action(async () => {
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
        ...service.workers.map(({ name, host, taken, places, closed }) => [
          'worker',
          `${name} on ${host}, with ${taken} of ${places} places taken${closed ? `; takes no run, as ${closed}` : ''}`,
        ]),
        ['process', `${service.pid}, version ${service.version}${service.background ? ', exits when idle' : ''}`],
        ['data folder', service.home],
      ]),
    );
  });
}
