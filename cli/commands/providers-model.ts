import type { Command } from 'commander';
import type { ShownModel } from '../../api/shapes.ts';
import { InputError } from '../../core/errors.ts';
import type { Prices } from '../../core/pricing.ts';
import { connect } from '../connect.ts';
import { number, numberOrNone } from '../numbers.ts';
import { print, table } from '../output.ts';

interface Flags {
  contextWindow?: number | 'none';
  quantization?: string;
  inputPrice?: number;
  outputPrice?: number;
  cachedInputPrice?: number;
  cacheWritePrice?: number;
}

export function addProviderModel(providers: Command): void {
  providers
    .command('model')
    .description("show or set a model's context window and prices, in dollars per million tokens")
    .argument('<model>', 'PROVIDER/MODEL')
    .option('--context-window <tokens>', 'the most tokens that a request may hold, or none', numberOrNone)
    .option('--input-price <dollars>', 'for input', number)
    .option('--output-price <dollars>', 'for output', number)
    .option('--cached-input-price <dollars>', 'for input that is read from the cache', number)
    .option('--cache-write-price <dollars>', 'for input that is written to the cache', number)
    .option('--quantization <name>', "such as Q4_K_M, for each run's provenance")
    .action(async (name: string, flags: Flags) => {
      const client = await connect();
      const before = await client.model(name);
      const { quantization } = flags;
      const contextWindow = flags.contextWindow === 'none' ? null : flags.contextWindow;
      const change = { contextWindow, quantization, prices: pricesFrom(flags, before.prices) };
      print(Object.keys(flags).length > 0 ? await client.model(name, change) : before, formatModel);
    });
}

/** The catalogue's tiers are dropped, or long requests would go on being charged at its prices. */
function pricesFrom(flags: Flags, before: Prices | null): Prices | undefined {
  if (!Object.keys(flags).some((flag) => flag.endsWith('Price'))) return undefined;
  const {
    inputPrice: input = before?.input,
    outputPrice: output = before?.output,
    cachedInputPrice: cachedInput = before?.cachedInput,
    cacheWritePrice: cacheWrite = before?.cacheWrite,
  } = flags;
  if (input === undefined || output === undefined) {
    throw new InputError('this model has no prices yet; give both --input-price and --output-price');
  }
  return { input, output, cachedInput, cacheWrite };
}

function formatModel({ provider, model, contextWindow, quantization, prices }: ShownModel): string {
  const price = (dollars: number | undefined): string =>
    dollars === undefined ? 'unknown' : `$${dollars} per million`;
  return table([
    ['model', `${provider}/${model}`],
    ['context window', contextWindow?.toLocaleString('en') ?? 'unknown'],
    ['quantization', quantization ?? 'unknown'],
    ['input', price(prices?.input)],
    ['cached input', price(prices?.cachedInput ?? prices?.input)],
    ['cache write', price(prices?.cacheWrite ?? prices?.input)],
    ['output', price(prices?.output)],
  ]);
}
