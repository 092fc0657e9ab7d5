import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeTests } from '../../../core/reports/judge-tests.ts';
import { readReports } from '../../../core/reports/read-reports.ts';

const testCase = (name: string, child = '') => `<testcase classname="test" name="${name}">${child}</testcase>`;
const [failure, skipped] = ['<failure/>', '<skipped/>'];

function judgeText(text: string, exitCode: number, demands) {
  const results = readReports([{ name: 'report.xml', content: Buffer.from(text) }], demands.format, exitCode);
  return judgeTests(results, { require: [], partial: false, ...demands });
}
const judge = (cases: string[], exitCode = 0, demands = {}) =>
  judgeText(`\uFEFF<testsuites>${cases.join('')}</testsuites>`, exitCode, demands);
const judgeLog = (log: string, exitCode: number, demands) =>
  judgeText(log, exitCode, { format: 'pytest-log', ...demands });

describe('without the lists', () => {
  test('passes when the required tests pass, by name or classname.name, though others are skipped', () => {
    expect(judge([testCase('a'), testCase('b'), testCase('c', skipped)], 0, { require: ['a', 'test.b'] })).toEqual({
      status: 'PASS',
      detail: '2 tests passed, 1 skipped',
      tests: { passed: 2, failed: 0, errored: 0, skipped: 1 },
      cases: Object.entries({ 'test.a': 'passed', 'test.b': 'passed', 'test.c': 'skipped' }),
    });
  });

  test.each([
    ['no-results', 'no test was executed', judge([])],
    ['no-results', 'no test was executed', judge([testCase('a', skipped)])],
    ['failed', '1 of 2 tests failed: "test.b"', judge([testCase('a'), testCase('b', '<error/>')], 1)],
    ['failed', 'exited with 0 in spite of the failures', judge([testCase('a', failure)])],
    ['exit-code', 'shows no failure, but the command exited with 1', judge([testCase('a')], 1)],
    ['absent', 'required tests that did not run: "b"', judge([testCase('a')], 0, { require: ['b'] })],
    ['skipped', 'required tests that were skipped: "b"', judge([testCase('b', skipped)], 0, { require: ['b'] })],
    ['skipped', 'skipped: "t.py::b"', judgeLog('PASSED t.py::a\nXFAIL t.py::b', 0, { require: ['t.py::b'] })],
    ['failed', '1 of 1 tests failed', judge([testCase('a', failure)], 1, { failToPass: [], passToPass: [] })],
  ])('fails for the reason %s, and says: %s', (reason, detail, verdict) => {
    expect(verdict).toMatchObject({ status: 'FAIL', reason, detail: expect.stringContaining(detail) });
  });

  test.each(['/tests/b.test.js', '../tests/b c.test.mjs', 'b.js'])('fails when the file %s exits early', (file) => {
    expect(judge([testCase('a'), testCase(file)])).toMatchObject({
      status: 'FAIL',
      detail: `test files that exited early or have no tests: "test.${file}"`,
      tests: { passed: 1 },
    });
  });

  test('does not take a test that mentions a file, or a required one, for a file', () => {
    expect(judge([testCase('loads index.js'), testCase('main.js')], 0, { require: ['main.js'] }).status).toBe('PASS');
  });

  test('finds a required name whose quotes Node 20 escaped twice', () => {
    expect(judge([testCase('says &amp;quot;hi&amp;quot;')], 0, { require: ['says "hi"'] }).status).toBe('PASS');
  });

  test("finds pytest's own ids in its JUnit report", () => {
    const report = ['<testcase classname="tests.test_a.Cart" name="test_b[x/y.py::z]"/>'];
    expect(judge(report, 0, { require: ['tests/test_a.py::Cart::test_b[x/y.py::z]'] }).status).toBe('PASS');
  });

  test('the worst result of a repeated id wins, in any order', () => {
    const outcomes = { '': 'passed', [skipped]: 'skipped', [failure]: 'failed', '<error/>': 'errored' };
    const results = fc.array(fc.constantFrom('', ...Object.keys(outcomes)), { minLength: 1 });
    fc.assert(
      fc.property(results, (children) => {
        const worst = Object.keys(outcomes).findLast((child) => children.includes(child));
        const verdict = judge(
          children.map((child) => testCase('a', child)),
          0,
          { require: ['a'] },
        );
        expect(verdict).toMatchObject({ status: worst ? 'FAIL' : 'PASS', cases: [['test.a', outcomes[worst]]] });
      }),
      { seed: 1 },
    );
  });

  test('names a bounded number of failures', () => {
    const { detail } = judge(
      Array.from({ length: 200 }, (_, n) => testCase('x'.repeat(1000) + n, failure)),
      1,
    );
    expect(detail).toMatch(/^200 of 200 tests failed: .* and 190 more$/);
    expect(detail.length).toBeLessThan(1500);
  });
});

describe('with the lists', () => {
  test.each([
    ['PASSED t.py::a', 'PASS', 'PASS'],
    ['XFAIL t.py::a - known', 'PASS', 'PASS'],
    ['XFAIL t.py::a - reason: [NOTRUN] known', 'FAIL', 'PASS'],
    ['XFAIL t.py::a\n  reason: [NOTRUN] known', 'FAIL', 'PASS'],
    ['t.py::a SKIPPED (no) [ 50%]', 'FAIL', 'PASS'],
    ['FAILED t.py::a - assert 0', 'FAIL', 'FAIL'],
    ['PASSED t.py::a\nERROR t.py::a - teardown', 'FAIL', 'FAIL'],
    ['', 'FAIL', 'FAIL'],
  ])('%j is %s in fail_to_pass and %s in pass_to_pass', (line, ...expected) => {
    const statusIn = (list) => judgeLog(`${line}\nFAILED t.py::unlisted`, 1, { [list]: ['t.py::a'] }).status;
    expect([statusIn('failToPass'), statusIn('passToPass')]).toEqual(expected);
  });

  test('an unlisted failure explains a non-zero exit, and nothing else does', () => {
    const lists = { failToPass: ['a'] };
    const [a, b] = [testCase('a'), testCase('b', failure)];
    expect(judge([a, b], 1, lists)).toMatchObject({
      status: 'PASS',
      detail: '1 test passed, 1 failed outside the lists',
    });
    expect(judge([a], 1, lists).reason).toBe('exit-code');
    expect(judge([a, b], 0, lists).reason).toBe('exit-code');
    expect(judge([a, testCase('b', `<skipped type="todo"/>${failure}`)], 0, lists).status).toBe('PASS');
  });

  test('a full id means one test, and a name means every test that has it', () => {
    const report = [testCase('a'), `<testsuite name="old">${testCase('a', failure)}</testsuite>`];
    const statusOf = (id) => judge(report, 1, { failToPass: [id] }).status;
    expect(['test.a', 'old > a', 'a'].map(statusOf)).toEqual(['PASS', 'FAIL', 'FAIL']);
  });

  test('an id that stops inside its parameters stands for the tests that start with it, if they agree', () => {
    const log = 'PASSED t.py::a[log(x y)]\nPASSED t.py::a[log(z)]\nFAILED t.py::a[lin]';
    const statusOf = (id) => judgeLog(log, 1, { failToPass: [id] }).status;
    expect(['t.py::a[log(x', 't.py::a[log', 't.py::a[l', 't.py::a'].map(statusOf)).toEqual([
      'PASS',
      'PASS',
      'FAIL',
      'FAIL',
    ]);
  });

  test('takes fifty thousand ids', () => {
    const ids = Array.from({ length: 50_000 }, (_, n) => `t.py::a[${n}]`);
    const log = ids.map((id) => `PASSED ${id}`).join('\n');
    expect(judgeLog(log, 0, { passToPass: ids })).toMatchObject({ status: 'PASS', tests: { passed: 50_000 } });
  });
});

describe('partial credit', () => {
  const report = [testCase('a'), testCase('b', failure), testCase('c', skipped), testCase('old')];

  test.each([
    ['each required test that passes earns a share', 1, { require: ['a', 'b', 'c', 'd', 'a'] }, 1 / 4],
    ['a failure that is not required is one more miss', 1, { require: ['a'] }, 1 / 2],
    ['tests that passed before earn nothing', 1, { failToPass: ['b'], passToPass: ['a', 'old'] }, 0],
    ['only fail_to_pass is shared', 1, { failToPass: ['a', 'b'], passToPass: ['old'] }, 1 / 2],
    ['a regression forfeits it', 1, { failToPass: ['a'], passToPass: ['b'] }, undefined],
    ['an exit code that disagrees forfeits it', 0, { require: ['a', 'b'] }, undefined],
  ])('%s', (_, exitCode, demands, share) => {
    const verdict = judge(report, exitCode, { partial: true, ...demands });
    expect([verdict.status, verdict.share]).toEqual(['FAIL', share]);
  });

  test('a check that fails never earns its whole weight', () => {
    const names = fc.constantFrom('a', 'b', 'test.a', 'x.js');
    const cases = fc.array(fc.tuple(names, fc.constantFrom('', '', failure, skipped)));
    const demands = fc.record({ require: fc.array(names, { minLength: 1 }), failToPass: fc.array(names) });
    fc.assert(
      fc.property(cases, fc.nat(1), demands, (cases, exitCode, demands) => {
        const verdict = judge(
          cases.map((each) => testCase(...each)),
          exitCode,
          { ...demands, partial: true },
        );
        return verdict.status === 'PASS' || (verdict.share ?? 0) < 1;
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
