import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reachesInto, wholePathMatcher } from '../../../core/matching/paths.ts';

test('a glob reaches into every folder above a path that it matches', () => {
  const path = fc.array(fc.constantFrom('a', 'b', '.c'), { minLength: 2, maxLength: 4 });
  const glob = fc.array(fc.constantFrom('a', '*', '**', '{a,b}', '{a/b,.c}', '[ab]'), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(path, glob, (names, parts) => {
      fc.pre(wholePathMatcher([parts.join('/')])(names.join('/')));
      return names.slice(1).every((_, depth) => reachesInto(parts.join('/'), names.slice(0, depth + 1).join('/')));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['src/*.js', 'src/lib'],
  ['src/**/*.js', 'docs'],
  ['*.js', 'src'],
  ['a.js', 'src'],
])('%s does not reach into %s', (glob, folder) => {
  expect(reachesInto(glob, folder)).toBe(false);
});
