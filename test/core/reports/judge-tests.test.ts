import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeTests, type TestsVerdict } from '../../../core/reports/judge-tests.ts';

const reportPath = '/logs/verifier/report.xml';
const testCase = (name: string, child = ''): string => `<testcase classname="test" name="${name}">${child}</testcase>`;

function judge(cases: string[], exitCode = 0, require: string[] = []): TestsVerdict {
  const report = Buffer.from(`\uFEFF<testsuites>${cases.join('')}</testsuites>`);
  return judgeTests({ report, reportPath, exitCode, require });
}

describe('judgeTests', () => {
  test('passes when the required tests pass, by name or classname.name, though others are skipped', () => {
    expect(judge([testCase('a'), testCase('b'), testCase('c', '<skipped/>')], 0, ['a', 'test.b'])).toEqual({
      passed: true,
      detail: '2 tests passed, 1 skipped',
      tests: { passed: 2, failed: 0, errored: 0, skipped: 1 },
    });
  });

  test.each([
    [null, 'was not written'],
    [Buffer.from(''), 'is empty'],
    [Buffer.from('<testsuites><testcase name="a"/>'), 'cannot be read, as it is cut off'],
  ])('gives no results for a report that is absent or broken (%#)', (report, cause) => {
    expect(judgeTests({ report, reportPath, exitCode: 0, require: [] })).toEqual({
      passed: false,
      detail: expect.stringContaining(`no results: ${reportPath} ${cause}`),
    });
  });

  test.each([
    ['no test was executed', judge([])],
    ['no test was executed', judge([testCase('a', '<skipped/>')])],
    ['1 of 2 tests failed: "b"', judge([testCase('a'), testCase('b', '<error/>')], 1)],
    ['exited with 0 in spite of the failures', judge([testCase('a', '<failure/>')])],
    ['shows no failure, but the command exited with 1', judge([testCase('a')], 1)],
    ['required tests that did not run: "b"', judge([testCase('a')], 0, ['b'])],
    ['required tests that were skipped: "b"', judge([testCase('a'), testCase('b', '<skipped/>')], 0, ['b'])],
  ])('does not pass, and says: %s', (detail, verdict) => {
    expect(verdict).toMatchObject({ passed: false, detail: expect.stringContaining(detail) });
  });

  test.each(['/tests/b.test.js', '../tests/b c.test.mjs', 'b.js'])('fails when the file %s exits early', (file) => {
    expect(judge([testCase('a'), testCase(file)])).toMatchObject({
      passed: false,
      detail: `test files that exited early or have no tests: "${file}"`,
      tests: { passed: 1 },
    });
  });

  test('does not take a test that mentions a file, or a required one, for a file', () => {
    expect(judge([testCase('loads index.js'), testCase('main.js')], 0, ['main.js']).passed).toBe(true);
  });

  test('finds a required name whose quotes Node 20 escaped twice', () => {
    expect(judge([testCase('says &amp;quot;hi&amp;quot;')], 0, ['says "hi"']).passed).toBe(true);
  });

  test('the worst result of a repeated id wins, in any order', () => {
    const results = fc.array(fc.constantFrom('', '', '<skipped/>', '<failure/>', '<error/>'), { minLength: 1 });
    fc.assert(
      fc.property(results, (children) => {
        const cases = children.map((child) => testCase('a', child));
        return judge(cases, 0, ['a']).passed === children.every((child) => child === '');
      }),
      { seed: 1 },
    );
  });

  test('names a bounded number of failures', () => {
    const { detail } = judge(Array(200).fill(testCase('x'.repeat(1000), '<failure/>')), 1);
    expect(detail).toMatch(/^200 of 200 tests failed: .* and 190 more$/);
    expect(detail.length).toBeLessThan(1500);
  });
});
