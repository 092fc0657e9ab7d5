import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testListsOf } from '../../../core/from-commit/test-lists.ts';
import { judgeTrials } from '../../../core/from-commit/trials.ts';

function trial(outcomes, detail = 'a detail') {
  const cases = Object.entries(outcomes);
  const status = cases.length > 0 && cases.every(([, outcome]) => outcome === 'passed') ? 'PASS' : 'FAIL';
  return { run: 'run-1', check: { status, detail }, cases, output: 'printed' };
}

const judge = (before, after, dependencies = []) => judgeTrials({ before: [before], after: [after] }, dependencies);
const rejection = (reason, words) => expect.objectContaining({ reason, message: expect.stringContaining(words) });

test('counts a test that was absent, in error or skipped as failing, and leaves out flaky ones', () => {
  const before = { kept: 'passed', broken: 'passed', failed: 'failed', errored: 'errored', skipped: 'skipped' };
  const after = {
    kept: 'passed',
    failed: 'passed',
    errored: 'passed',
    skipped: 'passed',
    added: 'passed',
    never: 'failed',
  };
  const lists = testListsOf(
    [Object.entries({ ...before, early: 'passed' }), Object.entries({ ...before, early: 'failed' })],
    [Object.entries({ ...after, early: 'passed', late: 'passed' }), Object.entries({ ...after, early: 'passed' })],
  );
  expect(lists).toEqual({
    failToPass: ['added', 'errored', 'failed', 'skipped'],
    passToPass: ['kept'],
    passToFail: ['broken'],
    flaky: ['early', 'late'],
  });
});

test('every run after the fix meets both lists, and no run before it meets any of the first', () => {
  const outcome = fc.constantFrom('passed', 'passed', 'failed', 'errored', 'skipped');
  const runs = fc.array(fc.dictionary(fc.constantFrom('a', 'b', 'c'), outcome), { minLength: 1, maxLength: 3 });
  const property = fc.property(runs, runs, (before, after) => {
    const { failToPass, passToPass } = testListsOf(before.map(Object.entries), after.map(Object.entries));
    for (const run of after) for (const id of [...failToPass, ...passToPass]) expect(run[id]).toBe('passed');
    for (const run of before) for (const id of failToPass) expect(run[id]).not.toBe('passed');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a suite that hangs or crashes before the fix fails as a whole', () => {
  expect(judge(trial({}), trial({ a: 'passed' })).failToPass).toEqual(['a']);
});

test('says what to do when there is no report', () => {
  expect(() => judge(trial({}), trial({}, 'no results: no file'))).toThrow(rejection('no-report', '--report'));
  expect(() => judge(trial({}), trial({}, 'stopped at the limit'))).toThrow(rejection('no-report', '--timeout'));
});

test('blames new dependencies only when the fix fails without them', () => {
  const [files, before] = [['package.json'], trial({ a: 'failed', b: 'passed' })];
  const blamed = rejection('dependencies', 'package.json');
  expect(() => judge(before, trial({ a: 'errored', b: 'passed' }), files)).toThrow(blamed);
  expect(() => judge(before, trial({ a: 'passed', b: 'errored' }), files)).toThrow(blamed);
  expect(judge(before, trial({ a: 'passed', b: 'passed' }), files).failToPass).toEqual(['a']);
  const passing = trial({ a: 'passed' });
  expect(() => judge(passing, passing, files)).toThrow(rejection('no-fail-to-pass', 'from failing to passing'));
});
