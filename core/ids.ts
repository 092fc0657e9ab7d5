import { randomInt } from 'node:crypto';

const alphabet = '0123456789abcdefghjkmnpqrstvwxyz';

/** 60 random bits, in letters that are hard to mistake for each other. */
export function newId(prefix: 'run' | 'exp'): string {
  return `${prefix}-${Array.from({ length: 12 }, () => alphabet[randomInt(alphabet.length)]).join('')}`;
}
