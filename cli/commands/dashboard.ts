import type { Command } from 'commander';
import { signInLink } from '../../api/sign-in-link.ts';
import { loadConfig } from '../../infra/config.ts';
import { connect, tokenOf } from '../connect.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.action(async () => {
    const config = loadConfig();
    const { url } = await connect(config);
    print({ dashboardUrl: signInLink(url, tokenOf(config)) }, ({ dashboardUrl }) => dashboardUrl);
  });
}
