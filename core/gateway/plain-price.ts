import type { JsonObject } from '../json.ts';
import type { Warn } from './wire.ts';

/** Any other value buys several replies in one turn, or is billed at prices that the model's record does not have. */
const plainValues: Record<string, unknown[]> = {
  n: [1],
  best_of: [1],
  service_tier: ['auto', 'default', 'standard_only'],
  speed: ['standard'],
};

export function atPlainPrice(body: JsonObject, warn: Warn): JsonObject {
  const dear = Object.entries(plainValues).filter(([name, values]) => body[name] && !values.includes(body[name]));
  for (const [name] of dear) warn(`the gateway removed the field "${name}", which changes what a call costs`);
  return { ...body, ...Object.fromEntries(dear.map(([name]) => [name, undefined])) };
}
