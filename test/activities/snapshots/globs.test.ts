import { expect, it } from 'vitest';
import { globMatcher } from '../../../core/globs.ts';

it.each([
  ['node_modules', 'a/b/node_modules/c/d.js', true],
  ['node_modules/', 'a/node_modules', true],
  ['node_modules', 'my_node_modules', false],
  ['*.log', 'a/.hidden.log', true],
  ['*.log', 'new\nline.log', true],
  ['**/conftest.py', 'conftest.py', true],
  ['**/test/*.py', 'new\nline/test/a.py', true],
  ['tests/*.js', 'tests/a.js', true],
  ['tests/*.js', 'deep/tests/a.js', false],
  ['tests/**', 'tests/.a/b', true],
  ['./build', 'build/a', true],
  ['/build', 'deep/build', false],
  ['!keep', 'other', false],
  ['', 'any', false],
])('the glob %j on the path %j gives %s', (glob, path, expected) => {
  expect(globMatcher([glob])(path)).toBe(expected);
});

it('matches nothing when there are no globs', () => {
  expect(globMatcher([])('any')).toBe(false);
});
