import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TooLargeError } from '../../../core/errors.ts';
import { limits } from '../../../core/limits.ts';
import { type Reading, readResults } from '../../../core/rows/read-results.ts';

const fields = { taskField: 'task', armField: 'arm', metric: 'score' };
const read = (text: string, more: Partial<Reading> = {}) => readResults(text, 'r.csv', { ...fields, ...more });
const runs = (text: string, more: Partial<Reading> = {}) =>
  read(text, more).observations.map(({ task, arm, value }) => [task, arm, value]);

const column = (cells: string[], delimiter = ',') =>
  stringify([['task', 'arm', 'score'], ...cells.map((cell) => ['a', 'old', cell])], { delimiter });
const valuesOf = (text: string, more: Partial<Reading> = {}) => runs(text, more).map(([, , value]) => value);

describe('the same runs come from', () => {
  const objects = [
    '{"task": "café", "arm": "old", "score": 0.5}',
    '{"task": "007", "arm": "new", "score": true}',
    '{"task": "007", "arm": "old", "score": "0"}',
  ];

  test.each([
    ['clean CSV', 'task,arm,score\ncafé,old,0.5\n007,new,1\n007,old,0\n'],
    ['a German spreadsheet', '\ufefftask;arm;score\r\ncafé;old;0,5\r\n007;new;WAHR\r\n007;old;FALSCH\r\n;;\r\n'],
    [
      'a quoted header after a byte-order mark',
      '\ufeff"task","arm","score"\ncafé,old,"0,5"\n007,new,TRUE\n007,old,False',
    ],
    ['tabs and percents', 'n\ttask\tarm\tscore\n\tcafé\told\t50%\n\t007\tnew\t100,0\u00a0%\n\t007\told\t0%'],
    [
      'a title and blank rows',
      'My "best" task, so far\n\n,task,arm,score\n,café,old,.5\n,,,\n,007,new,1\n\n,007,old,0',
    ],
    ["Excel's delimiter line", 'sep=;\ntask;arm;score\ncafé;old;5,00E-01\n007;new;1\n007;old;0'],
    ['padding and capitals', ' Task , ARM ,score\u00a0\ncafe\u0301 , "old" , 0.5\r007,new\u200b,1\r007,old,0'],
    ['a delimiter that ends each row', 'task,arm,score\ncafé,old,0.5,\n007,new,1,\n007,old,0,'],
    ['two files joined', '\ufefftask,arm,score\ncafé,old,0.5\n\ufefftask,arm,score\n007,new,1\n007,old,0'],
    ['notes of several lines', 'task,arm,score,note\ncafé,old,0.5,"x;\n{""y"": 1}"\n007,new,1\n007,old,0,'],
    ['JSON Lines', `\ufeff${objects.join('\r\n\r\n')}`],
    ['a JSON list', `[\n  ${objects.join(',\n  ')}\n]`],
  ])('%s', (_, text) => {
    expect(runs(text)).toEqual([
      ['café', 'old', 0.5],
      ['007', 'new', 1],
      ['007', 'old', 0],
    ]);
  });

  test('any table, whatever its delimiter, decimal mark and line ending', () => {
    const name = fc.string({ unit: fc.constantFrom(...'ab,;\t|" \n=é') }).map((text) => `<${text}>`);
    const rows = fc.array(fc.tuple(name, name, fc.double({ min: 0, max: 1, noNaN: true })), { minLength: 1 });
    const dialect = fc.tuple(fc.constantFrom(...',;\t|'), fc.constantFrom('.', ','), fc.constantFrom('\n', '\r\n'));
    const property = fc.property(rows, dialect, (expected, [delimiter, mark, newline]) => {
      const cells = expected.map(([task, arm, score]) => [task, arm, String(score).replace('.', mark)]);
      const options = { delimiter, record_delimiter: newline, quoted_match: /\n/ };
      expect(runs(stringify([['task', 'arm', 'score'], ...cells], options))).toEqual(expected);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a field of JSON may be nested, have dots of its own, or be named like a part of JavaScript', () => {
  const line = '{"__proto__": 12, "agent": {"model.id": "old"}, "rewards": [0.25]}';
  const nested = { taskField: '__proto__', armField: 'agent.model.id', metric: 'rewards.0' };
  expect(runs(line, nested)).toEqual([['12', 'old', 0.25]]);
  expect(() => read(line, { ...nested, taskField: 'constructor' })).toThrow('has no field "constructor"');
});

describe('a number with one mark and three digits after it', () => {
  test.each([
    ['follows the other numbers', column(['1,234', '2,5'], ';'), {}, [1.234, 2.5]],
    ['is grouped if others are', column(['1.234', '1.234.567', '1 000,5'], ';'), {}, [1234, 1234567, 1000.5]],
    ['has decimals in plain CSV', column(['1.234']), {}, [1.234]],
    ['follows --decimal', column(['1,234']), { decimal: 'point' as const }, [1234]],
  ])('%s', (_, text, more, values) => {
    expect(valuesOf(text, more)).toEqual(values);
  });

  test.each([column(['1,234']), column(['1.234'], ';'), column(['1.234', '2.5', '2,5'])])('is else refused', (text) => {
    expect(() => read(text)).toThrow(/line 2: "score" is "1.234", which can be read in two ways; give --decimal point/);
  });
});

describe('a broken score never enters the mean', () => {
  const broken = ['1', '0.5', '2', '-1', 'NaN', 'Infinity', '1e999', 'null', '""']
    .map((score) => `{"task": "NaN", "arm": "old", "score": ${score}}`)
    .concat('{"task": "NaN", "arm": "old"}')
    .join('\n');

  test('with a range, its row is errored', () => {
    const { observations, warnings } = read(broken, { range: [0, 1] });
    expect(observations.map(({ task, standing, value }) => [task, standing, value])).toEqual([
      ['NaN', 'scored', 1],
      ['NaN', 'scored', 0.5],
      ...Array(8).fill(['NaN', 'errored', null]),
    ]);
    expect(observations[2]).toMatchObject({ run: 'line 3', reason: '"score" is 2, out of range' });
    expect(warnings).toEqual(['Values of "score" outside 0 to 1 count as errored: 2 of 4.']);
  });

  test('without one, the user is asked', () => {
    expect(() => read(broken)).toThrow('line 4: "score" is -1, which is outside 0 to 1; give --range 0..1');
    expect(() => read(column(['1', '0', '2']))).toThrow('line 4: "score" is "2", which is outside 0 to 1');
  });

  test("a spreadsheet's ways to say nothing are no zero", () => {
    const cells = ['', 'n/a', 'NA', '-', '#N/A', '#DIV/0!', '#NAME?', 'None'];
    expect(valuesOf(column(['0', ...cells]))).toEqual([0, ...cells.map(() => null)]);
  });
});

test('a metric that is mostly above 1 is an amount, of which no run passes or fails', () => {
  const text = column(['0', '0', '0', '40', '100']);
  const { range, observations, warnings } = read(text);
  expect([range, observations[4]?.passed]).toEqual([null, null]);
  expect(warnings).toEqual([expect.stringContaining('goes up to 100')]);
  expect(read(text, { range: [0, 100] }).observations.filter(({ passed }) => passed)).toHaveLength(1);
});

test('cost, tokens and time are read as spreadsheets format them, and unknown ones stay unknown', () => {
  const text = 'task,arm,score,usd,n,s\na,old,1,$0.25,"12,000",3.5\nb,old,,,1,';
  const { observations } = read(text, { costField: 'usd', tokensField: 'n', secondsField: 's' });
  expect(observations).toMatchObject([
    { usd: 0.25, tokens: 12_000, seconds: 3.5 },
    { usd: null, tokens: 1, seconds: null },
  ]);
});

describe('--exclude', () => {
  const text = 'task,arm,score,crashed\na,old,1,FALSE\na,new,oops,TRUE\na,third,1,FALSE\nTotal,,2,';
  const exclude = [
    { field: 'crashed', value: 'true' },
    { field: 'arm', value: 'third' },
    { field: 'task', value: 'Total' },
    { field: 'crashed', value: 'maybe' },
  ];

  test('keeps a run in the ledger, unless its whole task or arm goes', () => {
    const { observations, arms } = read(text, { exclude, baseline: 'new' });
    expect(arms).toEqual(['new', 'old']);
    expect(observations).toMatchObject([
      { arm: 'old', standing: 'scored' },
      { arm: 'new', standing: 'cancelled', value: null, reason: 'excluded: "crashed" is "TRUE"' },
    ]);
  });

  test('is always owned up to', () => {
    expect(read(text, { exclude }).warnings).toEqual([
      'Excluded by crashed=true, and counted as cancelled: 1 row.',
      'Excluded by arm=third, and left out of the report: 1 row.',
      'Excluded by task=Total, and left out of the report: 1 row.',
      'Excluded by crashed=maybe, and counted as cancelled: 0 rows.',
    ]);
  });
});

test('names that look like slips draw a warning', () => {
  expect(read('task,arm,score\na b,old,1\na-b,Old.,1\nAverage,old,1').warnings).toEqual([
    expect.stringContaining('"old" and "Old." count as two arms'),
    expect.stringContaining('"a b" and "a-b" count as two tasks'),
    expect.stringContaining('"Average" count as runs'),
  ]);
});

test.each<[string, string, Partial<Reading>?]>([
  ['', 'r.csv has no rows'],
  ['[]', 'r.csv has no rows'],
  ['task,arm,score\n,,\n', 'r.csv has no rows'],
  ['Title\ntask;arm;scores\na;b;1', 'line 2: the header has no field "score"; did you mean "scores"?'],
  ['Title\nx;y;z\n1;2;3', 'The choices are x, y, z'],
  ['task,arm,score,score\na,b,1,0', 'line 1: two columns are "score"'],
  ['task,arm,score\na,b,0,5', 'line 2: "a,b,0,5" has 4 cells, and the header 3; put quotes'],
  ['task,arm,score,note\na,b,1,\na,b,0,5,', 'line 3: "a,b,0,5," has 5 cells'],
  ['task,arm,score\na,b,1\n\n"a,b,1\na,b,1', 'line 4: a quote (") is never closed'],
  ['Title\r\n\r\ntask,arm,score\r\n"a\r\nb",c,1\r\n\r\na,b,time out', 'line 7: "score" is "time out", which is not a'],
  [column(["$(it's)"]), `--exclude 'score=$(it'\\''s)'`],
  [column(['1,23,4']), '"1,23,4", which is not a number'],
  [column(['0x1']), '"0x1", which is not a number'],
  [column(['']), 'no row that is left has a value of "score"'],
  [column(['50%']), 'is read as 0.5; give --range 0..1', { range: [0, 100] }],
  [column(['1']), 'has no arm "olde"; did you mean "old"?', { baseline: 'olde' }],
  [column(['1']), 'has no field "state"', { exclude: [{ field: 'state', value: 'error' }] }],
  [column(['1']), 'three different fields', { armField: 'task' }],
  ['task,arm,score\na,b,1\n,b,1', 'line 3: "task" is empty, and a run needs a task and an arm'],
  ['task,arm,score,usd\na,b,1,-1', 'line 2: "usd" is "-1", which is below 0', { costField: 'usd' }],
  ['{"task": "a", "arm": "b", "score": 1}\n{"task": "a', 'line 2: it is not JSON'],
  ['# results\n{"task": "a", "arm": "b", "score": 1}', 'line 1: it is not JSON'],
  ['{"task": "a", "arm": "b", "score": 1}\n7', 'line 2: it must be an object'],
  ['{"task": "a", "arm": "b", "score": {"value": 1}}', 'name a part of it, such as "score.value"'],
  ['{"task": 12345678901234567890, "arm": "b", "score": 1}', 'too long a number to keep its digits'],
])('%j is refused with: %s', (text, message, more) => {
  expect(() => read(text, more)).toThrow(message);
});

test('a file past a limit is refused', () => {
  const arms = Array.from({ length: limits.resultsArms + 1 }, (_, arm) => `a,${arm},1`);
  expect(() => read(['task,arm,score', ...arms].join('\n'))).toThrow(TooLargeError);
  expect(() => read(`task,arm,score\n${'a,b,1\n'.repeat(limits.resultsLines)}`)).toThrow(TooLargeError);
});
