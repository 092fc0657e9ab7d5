import type { Command } from 'commander';
import { signInLink } from '../../api/sign-in-link.ts';
import { connect } from '../connect.ts';
import { note, print, table } from '../output.ts';

export function define(tokens: Command): void {
  tokens
    .command('list', { isDefault: true })
    .description('list the read-only tokens')
    .action(async () =>
      print(await (await connect()).tokens.list(), ({ items }) =>
        items.length === 0
          ? 'There is no read-only token. Make one with: proctor tokens add NAME'
          : table([['NAME', 'MADE'], ...items.map(({ name, createdAt }) => [name, createdAt])]),
      ),
    );

  tokens
    .command('add')
    .description('make a read-only token, and print it this once')
    .argument('<name>', 'who or what it is for')
    .action(async (name: string) => {
      const client = await connect();
      const added = await client.tokens.add(name);
      const dashboardUrl = signInLink(client.url, added.token);
      print({ ...added, dashboardUrl }, ({ token }) => token);
      note(`It signs in to the dashboard as ${dashboardUrl}`);
    });

  tokens
    .command('remove')
    .description('revoke a read-only token')
    .argument('<name>', "the token's name")
    .action(async (name: string) => print(await (await connect()).tokens.remove(name), () => `Revoked ${name}.`));
}
