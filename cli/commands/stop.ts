import type { Command } from 'commander';
import { loadConfig } from '../../infra/config.ts';
import { findService, stopService } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.action(async () => {
    const config = loadConfig();
    const client = await findService(config);
    if (client) await stopService(client, config);
    print({ stopped: client !== null }, ({ stopped }) => (stopped ? 'Stopped.' : 'The service is not running.'));
  });
}
