import { describe, expect, test } from 'vitest';
import { parsePytestLog } from '../../../core/reports/pytest-log.ts';
import { readReports } from '../../../core/reports/read-reports.ts';

const outcomesIn = (log: string) =>
  Object.fromEntries(parsePytestLog(log).cases.map((test) => [test.id, test.outcome]));
const [start, end] = ["+ : '>>>>> Start Test Output'", "+ : '>>>>> End Test Output'"];

describe('parsePytestLog', () => {
  test.each([
    ['PASSED t.py::a[x - y]', { 't.py::a[x - y]': 'passed' }],
    ['FAILED t.py::a[x - y] - assert [1] - [2]', { 't.py::a[x - y]': 'failed' }],
    ['FAILED t.py::a - assert [1] - [2]', { 't.py::a': 'failed' }],
    ['ERROR t.py - ImportError', { 't.py': 'errored' }],
    ['\x1b[32mPASSED\x1b[0m t.py::\x1b[1ma\x1b[0m\r', { 't.py::a': 'passed' }],
    ['t.py::a[x y] PASSED     [ 50%]', { 't.py::a[x y]': 'passed' }],
    ['[gw1] [ 50%] FAILED t.py::a', { 't.py::a': 'failed' }],
    ['FAILED t.py::a\nPASSED t.py::a', { 't.py::a': 'failed' }],
    ['SKIPPED [2] t.py:3: no', {}],
    ['ERROR    root:t.py:3 a log record\nERROR: usage', {}],
  ])('reads %j', (log, outcomes) => {
    expect(outcomesIn(log)).toEqual(outcomes);
  });

  test.each([
    ['t.py::C::a[x y]', 'a[x y]'],
    ['t.py::a[x y]', 't.py::a[x'],
    ['t.py::a[x  y]', 't.py::a[x y]'],
    ['t.py::a[/tmp/run-7/data.bin]', 't.py::a[/data.bin]'],
    ['t.py::a[MouseButton.LEFT]', 't.py::a[1]'],
  ])('knows %s as %s', (id, alias) => {
    expect(parsePytestLog(`PASSED ${id}`).cases[0].aliases).toContain(alias);
  });

  test('reads between the outermost markers, or else the whole log', () => {
    const log = ['PASSED t.py::early', start, 'PASSED t.py::a', end, 'FAILED t.py::a', end, 'PASSED t.py::late'];
    expect(outcomesIn(log.join('\n'))).toEqual({ 't.py::a': 'failed' });
    expect(outcomesIn([start, end, 'PASSED t.py::a'].join('\n'))).toEqual({ 't.py::a': 'passed' });
  });

  test.each([
    [`${start}\nPASSED t.py::a`, 'lacks ">>>>> End Test Output"'],
    [`PASSED t.py::a\n${end}`, 'lacks ">>>>> Start Test Output"'],
    [`${start}\nPASSED t.py::a\n${end}\n>>>>> Tests Timed Out`, 'Tests Timed Out'],
    ['=== test session starts ===\nt.py::a PASSED', "lacks pytest's last line"],
  ])('rejects %j', (log, reason) => {
    expect(() => parsePytestLog(log)).toThrow(reason);
  });

  test.each([
    [2, 0, 2],
    [0, 1, 1],
    [0, 0, 0],
  ])('takes a recorded exit code of %i and a real one of %i as %i', (recorded, real, exitCode) => {
    const content = Buffer.from([start, 'PASSED t.py::a', end, `>>>>> Test Exit Code: ${recorded}`].join('\n'));
    expect(readReports([{ name: 'log', content }], 'pytest-log', real)).toMatchObject({ exitCode });
  });
});
