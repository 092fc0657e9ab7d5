import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatBytes, limits } from '../../core/limits.ts';

const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');

test('docs/limits.md names every limit once, with its value, and no other', () => {
  const documented = page.split('\n').flatMap((line) => {
    const [, , value, , name] = line.split('|').map((cell) => cell.trim());
    return name?.startsWith('`') ? [`${name} ${value}`] : [];
  });
  const actual = Object.entries(limits).map(
    ([name, value]) => `\`${name}\` ${name.endsWith('Bytes') ? formatBytes(value) : value.toLocaleString('en')}`,
  );
  expect(documented.sort()).toEqual(actual.sort());
});

test('a size is given in the largest unit that it fills', () => {
  const sizes = [0, 1023, 1024, 1536, 2 ** 20, 110 * 2 ** 20];
  expect(sizes.map(formatBytes)).toEqual(['0 bytes', '1023 bytes', '1 KiB', '1.5 KiB', '1 MiB', '110 MiB']);
});
