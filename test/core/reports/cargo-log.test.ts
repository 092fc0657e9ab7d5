import { expect, test } from 'vitest';
import { parseCargoLog } from '../../../core/reports/cargo-log.ts';
import { judgeTests } from '../../../core/reports/judge-tests.ts';

/** test/slow/cargo.test.ts reads what a real Cargo prints. These are the forms that it cannot be made to print at will. */

const heading = (name: string, hash = '0') =>
  `     Running tests/${name}.rs (target/debug/deps/${name}-${hash.repeat(16)})`;
const summary = (passed: number, failed = 0) =>
  `\ntest result: ${failed ? 'FAILED' : 'ok'}. ${passed} passed; ${failed} failed; 0 ignored; 0 measured; 0 filtered out\n`;
const passing = (...names: string[]) =>
  [`running ${names.length} tests`, ...names.map((name) => `test ${name} ... ok`), summary(names.length)].join('\n');
const read = (...lines: string[]) =>
  Object.fromEntries(parseCargoLog(lines.join('\n')).cases.map(({ id, outcome }) => [id, outcome]));

test('ids have no hashes, and only a name that two programs share is numbered', () => {
  const log = (a: string, b: string) => [heading('api', a), passing('x'), heading('api', b), passing('x', 'y')];
  expect(Object.keys(read(...log('1', '2')))).toEqual(['tests/api.rs > x', 'tests/api.rs > x #2', 'tests/api.rs > y']);
  expect(read(...log('f', 'e'))).toEqual(read(...log('1', '2')));
  expect(Object.keys(read(...log('1', '1')))).toEqual(['tests/api.rs > x', 'tests/api.rs > y']);
});

test('doc tests keep their ids when they move, and may come in two batches', () => {
  const old = read(
    '   Doc-tests my-crate',
    passing('src/lib.rs - f (line 10)', 'src/lib.rs - f (line 9)', 'src/lib.rs - (line 1)'),
  );
  const batches = [
    passing('a/src/lib.rs - f (line 2)', 'a/src/lib.rs - f (line 7)'),
    passing('a/src/lib.rs - (line 1) - compile fail'),
  ];
  expect(Object.keys(old).sort()).toEqual(['f', 'f #2', 'lib.rs'].map((name) => `my_crate (docs) > ${name}`));
  expect(read('   Doc-tests my_crate', ...batches)).toEqual(old);
});

test("results that threads' output has torn apart are settled by the summary", () => {
  const torn = ['running 3 tests', 'noisetest a ... ok', 'test b ... noise', 'FAILED', 'test c ... 1', 'ok'];
  expect(read(heading('t'), ...torn, '', 'failures:', '', 'failures:', '    b', summary(2, 1))).toEqual({
    'tests/t.rs > a': 'passed',
    'tests/t.rs > b': 'failed',
    'tests/t.rs > c': 'passed',
  });
});

test('with more results than tests, no pass is believed', () => {
  const outcomes = read(heading('t'), 'running 1 test', 'test ghost ... ok', 'test a ... ok', summary(1));
  expect(new Set(Object.values(outcomes))).toEqual(new Set(['errored']));
});

test('a program that runs no harness fails the check, unless it is required by name', () => {
  const { cases } = parseCargoLog([heading('own'), heading('t'), passing('a')].join('\n'));
  const judge = (require: string[]) => judgeTests({ cases, exitCode: 0 }, { require, partial: false });
  expect(judge([])).toMatchObject({ status: 'FAIL', reason: 'absent' });
  expect(judge(['tests/own.rs']).status).toBe('PASS');
});

test('a verbose log names its programs', () => {
  const lines = [
    '     Running `rustc --crate-name t`',
    `     Running \`/app/target/debug/deps/t-${'a'.repeat(16)} -x\``,
  ];
  expect(read(...lines, passing('a'))).toEqual({ 't > a': 'passed' });
});

test.each([
  ['error: failed to parse manifest at `/app/Cargo.toml`', 'error'],
  ['warning: unused\n    Finished test target(s)', 'warn'],
  [`running 1 test\nwarning: from a test\ntest a ... ok\n${summary(1)}error: test failed`, 'ok'],
  ['bash: cargo: command not found', undefined],
])('the build of %j is %s', (log, build) => {
  expect(parseCargoLog(log).build).toBe(build);
});

test.each([
  [passing('a') + summary(1), 'belongs to no test program'],
  ['running 999999999999 tests', 'announces over'],
  ['running 0 tests\n'.repeat(10_001), 'test programs'],
])('a log that cannot be right is refused (%#)', (log, cause) => {
  expect(() => parseCargoLog(log)).toThrow(cause);
});
