import type { Fact } from '../components/facts.tsx';

/** Every field of a record in words, so that one which is added later shows too. */
export function factsOf(record: object): Fact[] {
  return Object.entries(record).map(([key, value]) => [
    wordsOf(key).replace(/^./, (first) => first.toUpperCase()),
    textOf(value),
  ]);
}

function wordsOf(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replace(/\burl\b/, 'URL');
}

function textOf(value: unknown): string {
  if (value === null || value === undefined) return '–';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map(textOf).join(', ') || 'none';
  if (typeof value !== 'object') return String(value);
  return textOf(Object.entries(value).map(([key, inner]) => `${key}: ${textOf(inner)}`));
}
