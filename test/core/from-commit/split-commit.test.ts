import { describe, expect, test } from 'vitest';
import { changedDependencies } from '../../../core/from-commit/dependencies.ts';
import { splitCommit } from '../../../core/from-commit/split-commit.ts';
import { globMatcher } from '../../../core/globs.ts';

const file = (path, text) => (text === null ? null : { kind: 'file', path, mode: 0o644, content: Buffer.from(text) });
const change = (path, before = 'old', after = 'new') => ({
  path,
  before: file(path, before),
  after: file(path, after),
});
const pathsOf = (changes) => changes.map(({ path }) => path);

function split(changes, commands = {}, unchanged = ['package.json']) {
  const all = changes.map((each) => (typeof each === 'string' ? change(each) : each));
  return splitCommit(all, [...pathsOf(all), ...unchanged], { test: 'npm test', ...commands });
}

test('hides tests with their fixtures, snapshots and settings, and protects all that it hides', () => {
  const hidden = [
    ...['src/a.test.ts', 'src/__snapshots__/a.test.ts.snap', 'packages/b/test/data/in.bin', 'src/__mocks__/fs.js'],
    ...['pkg/test_a.py', 'conftest.py', 'packages/b/package.json', 'vitest.config.ts', 'scripts/check.sh'],
  ];
  const source = ['src/a.ts', 'src/latest.js', 'src/contest/rules.py', 'src/testing.ts', 'README.md'];
  const parts = split([...hidden, ...source], { test: 'sh ./scripts/check.sh' });
  expect(pathsOf(parts.hidden)).toEqual(hidden);
  expect(pathsOf(parts.source)).toEqual(source);
  expect([...hidden, ...source].filter(globMatcher(parts.protected))).toEqual(hidden);
});

test("takes the user's globs in place of the usual names, and keeps snapshots with the tests", () => {
  const parts = split(['checks/a.js', 'checks.snap', 'src/test/client.js'], { testFiles: ['checks'] });
  expect(pathsOf(parts.source)).toEqual(['src/test/client.js']);
});

test.each([
  ['no-tests', ['a.js', 'package.json']],
  ['no-tests', ['a.js', change('a.test.js', 'old', null)]],
  ['no-tests', []],
  ['no-source', ['a.test.js', 'jest.config.js']],
  ['dependencies', ['a.test.js', change('package.json', '{}', '{"dependencies":{"ms":"2"}}')]],
  ['submodule', ['a.js', 'a.test.js', { path: 'lib', before: null, after: { kind: 'folder', path: 'lib' } }]],
])('rejects as %s (%#)', (reason, changes) => {
  expect(() => split(changes)).toThrow(expect.objectContaining({ reason }));
});

test('ignores what setup installs, unless the fix is in it', () => {
  const setup = 'python3 -m venv --clear env && pip install -r r.txt --target ./deps/ && npm ci';
  const { ignore } = split(['a.py', 'test_a.py'], { setup, ignore: ['vendor'] });
  expect(ignore).toEqual(expect.arrayContaining(['node_modules', '__pycache__', 'env', 'deps', 'vendor']));
  expect(split(['src/node_modules/a.js', 'a.test.js']).ignore).not.toContain('node_modules');
});

describe('a change of dependencies', () => {
  const lock = (own, ms) => JSON.stringify({ packages: { '': { version: own }, 'node_modules/ms': { version: ms } } });

  test.each([
    ['package.json', '{"devDependencies":{"ms":"1"}}', '\ufeff{"devDependencies":{"ms":"2"}}'],
    ['package-lock.json', lock('1', '1'), lock('1', '2')],
    ['pyproject.toml', '[project]\ndependencies = ["a"]', '[project]\ndependencies = ["a", "b"]'],
    ['dev-requirements.txt', null, 'six\n'],
  ])('is found in %s', (path, before, after) => {
    expect(changedDependencies([change(path, before, after)])).toEqual([path]);
  });

  test.each([
    ['package.json', '{"version":"1","dependencies":{"a":"1","b":"1"}}', '{"version":"2","dependencies":{"a":"1"}}'],
    ['package.json', '{}', '{'],
    ['package-lock.json', lock('1', '1'), lock('2', '1')],
    ['pyproject.toml', '[project]\ndescription = "a"', '[project]\ndescription = "has no dependencies"'],
    ['requirements.txt', 'six\n', '# why\r\nsix\r\n'],
  ])('is not found in other changes to %s', (path, before, after) => {
    expect(changedDependencies([change(path, before, after)])).toEqual([]);
  });
});
