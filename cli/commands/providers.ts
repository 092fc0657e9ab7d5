import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { ShownProvider } from '../../api/shapes.ts';
import type { ProviderChange } from '../../core/provider.ts';
import { connect } from '../connect.ts';
import { number, numberOrNone } from '../numbers.ts';
import { print, table } from '../output.ts';
import { addProviderModel } from './providers-model.ts';

interface Flags extends Pick<ProviderChange, 'baseUrl' | 'wire' | 'local' | 'scripted'> {
  apiKeyEnv?: string;
  apiKeyStdin?: boolean;
  forgetApiKey?: boolean;
  defaultModel?: string;
  maxConcurrent?: number | 'none';
  timeout?: number;
}

export function define(providers: Command): void {
  providers
    .command('list', { isDefault: true })
    .description('list providers')
    .action(async () => print(await (await connect()).providers(), ({ items }) => formatProviders(items)));

  withSettings(providers.command('add').description('register an endpoint'))
    .requiredOption('--base-url <url>', 'such as http://localhost:8080/v1')
    .action(async (key: string, flags: Flags) => {
      const change = await changeFrom(flags);
      printProvider(await (await connect()).addProvider({ key, ...change }));
    });

  withSettings(providers.command('update').description('change a provider; "none" clears a setting'))
    .option('--base-url <url>', 'such as http://localhost:8080/v1')
    .option('--no-local', 'stop sending it model names with no slash')
    .addOption(new Option('--forget-api-key', 'remove the stored key').conflicts('apiKeyStdin'))
    .action(async (key: string, flags: Flags) => {
      const change = await changeFrom(flags);
      printProvider(await (await connect()).updateProvider(key, change));
    });

  providers
    .command('remove')
    .description('remove a provider, with its stored key and its model settings')
    .argument('<key>')
    .action(async (key: string) =>
      print(await (await connect()).removeProvider(key), (removed) => `Removed ${removed.key}.`),
    );

  addProviderModel(providers);
}

function withSettings(command: Command): Command {
  return command
    .argument('<key>', 'the part of a model name before its first slash')
    .option('--wire <wire>', 'chat (Chat Completions, the default), responses, anthropic, gemini or openrouter')
    .option('--api-key-env <name>', 'the variable that holds the key')
    .option('--api-key-stdin', 'read a key from stdin, and store it encrypted')
    .option('--default-model <model>', 'what the bare provider key means')
    .option('--max-concurrent <n>', 'requests at once, over all runs', numberOrNone)
    .option('--timeout <seconds>', 'the longest that one request may take', number)
    .option('--local', 'send it model names with no slash')
    .option('--scripted', 'mark its runs as answered by a script, not a model');
}

async function changeFrom({ apiKeyStdin, forgetApiKey, timeout, ...flags }: Flags): Promise<ProviderChange> {
  const orNull = <T>(value: T | 'none'): T | null => (value === 'none' ? null : value);
  const storedKey = apiKeyStdin ? await text(process.stdin) : undefined;
  return {
    ...flags,
    apiKeyEnv: orNull(flags.apiKeyEnv),
    defaultModel: orNull(flags.defaultModel),
    maxConcurrent: orNull(flags.maxConcurrent),
    timeoutSeconds: timeout,
    apiKey: forgetApiKey ? null : storedKey,
  };
}

function printProvider(provider: ShownProvider): void {
  print(provider, () => formatProviders([provider]));
}

function formatProviders(providers: ShownProvider[]): string {
  const rows = providers.map(({ key, local, baseUrl, wire, defaultModel, maxConcurrent, keySource, apiKeyEnv }) => [
    local ? `${key} (local)` : key,
    baseUrl,
    wire,
    defaultModel ?? '',
    maxConcurrent ?? '',
    keySource ?? (apiKeyEnv ? `set ${apiKeyEnv}` : ''),
  ]);
  return table([['PROVIDER', 'URL', 'WIRE', 'DEFAULT MODEL', 'AT ONCE', 'KEY'], ...rows]);
}
