import type { Sampling } from './conversation.ts';
import type { Provider } from './provider.ts';

/**
 * The options that the provider's wire cannot send, each with its cause. A seed is never among them: it is recorded
 * with the run, and passed on only where the wire has one.
 */
export function unsupportedOptions(
  { wire }: Pick<Provider, 'wire'>,
  { sampling = {} }: { sampling?: Sampling; seed?: number },
): string[] {
  if (wire !== 'anthropic') return [];
  const { temperature, topP, reasoningEffort = 'none' } = sampling;
  const thinks = reasoningEffort !== 'none';
  const rules: [applies: boolean, option: string][] = [
    [reasoningEffort === 'minimal', 'sampling.reasoningEffort "minimal"'],
    [temperature !== undefined && temperature > 1, 'sampling.temperature above 1'],
    [temperature !== undefined && thinks, 'sampling.temperature together with reasoningEffort'],
    [topP !== undefined && thinks, 'sampling.topP together with reasoningEffort'],
    [topP !== undefined && temperature !== undefined, 'sampling.topP together with temperature'],
  ];
  return rules.filter(([applies]) => applies).map(([, option]) => option);
}
