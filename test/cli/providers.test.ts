import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { define } from '../../cli/commands/providers.ts';

vi.mock('../../cli/connect.ts');

test('refuses to both store and forget a key', async () => {
  const program = new Command().exitOverride().configureOutput({ outputError: () => {} });
  define(program.command('providers'));
  const args = ['providers', 'update', 'openai', '--api-key-stdin', '--forget-api-key'];
  await expect(program.parseAsync(args, { from: 'user' })).rejects.toThrow('cannot be used with');
});
