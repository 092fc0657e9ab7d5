import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeIn } from '../../../core/induction/candidates.ts';
import { parseSplits, writeSplits } from '../../../core/induction/examples.ts';
import { generateTasks } from '../../../core/induction/generate.ts';
import { holdsTable } from '../../../core/induction/tables.ts';
import { parseTaskList } from '../../../core/induction/task-file.ts';
import { instructionOf } from '../../../core/induction/task-folders.ts';
import { parseType } from '../../../core/induction/types.ts';
import { isSame, keyOf, parseValue, toJson } from '../../../core/induction/values.ts';

const seeded = { seed: 1, numRuns: 200 };
const valuesOf = (scalar, key) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 2 }).map((entries) => new Map(entries)),
    ),
  })).value;

test('any value comes back from its JSON as it was, with its keys in order', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('__proto__', '2', '1', '"1\\', '\ud800'));
  const scalar = fc.oneof(
    fc.constantFrom(null, true, 0, -0, 1e21),
    fc.bigInt(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    text,
  );
  const property = fc.property(valuesOf(scalar, text), (value) => {
    expect(parseValue(toJson(value))).toEqual(value);
    expect(toJson(parseValue(toJson(value)))).toBe(toJson(value));
  });
  fc.assert(property, seeded);
});

test("the two checkers' equalities agree, and are strict about types at any depth", () => {
  const values = valuesOf(fc.constantFrom(true, 1n, 1, 0, -0), fc.constantFrom('a', 'b'));
  fc.assert(
    fc.property(values, values, (a, b) => isSame(a, b) === (keyOf(a) === keyOf(b))),
    { ...seeded, numRuns: 2000 },
  );
  const same = (a: string, b: string) => isSame(parseValue(a), parseValue(b));
  expect([
    same('true', '1'),
    same('[{"a": 0}]', '[{"a": 0.0}]'),
    same('[]', '{}'),
    same('{"a": null}', '{"b": null}'),
  ]).not.toContain(true);
  expect(same('{"a": 1e2, "b": -0.0}', '{"b": 0.0, "a": 100.0}')).toBe(true);
});

test('a type is read as Python writes it', () => {
  const fits = (json: string) => parseType('dict[str, list[int | None]] | float')(parseValue(json));
  expect(['{"a": [1, null]}', '2.0', '2', '{"a": [true]}'].map(fits)).toEqual([true, true, false, false]);
  expect(['list', 'list[int', 'tuple[int]', 'dict[int, int]', 'int |', 'int int', ''].filter(parseType)).toEqual([]);
});

test('the generator gives the same tasks for a seed, most of them valid, and no instruction shows a held-out input', () => {
  const proposals = generateTasks({ seed: 7, count: 60, depth: 3 });
  expect(generateTasks({ seed: 7, count: 5, depth: 3 })).toEqual(proposals.slice(0, 5));
  expect(generateTasks({ seed: 8, count: 1, depth: 3 })[0].task.train).not.toEqual(proposals[0].task.train);
  const tasks = proposals.flatMap(({ task }) => task ?? []);
  expect(tasks.length).toBeGreaterThan(50);
  for (const task of tasks) {
    const isShown = ({ input }) => instructionOf(task).includes(`solve(${toJson(input[0])}`);
    expect([task.train.every(isShown), task.held_out.some(isShown)]).toEqual([true, false]);
    expect(task).toMatchObject(parseSplits(writeSplits(task), 'file'));
  }
  expect(
    generateTasks({ seed: 1, count: 60, depth: 1 })
      .map(({ problem }) => problem)
      .join(),
  ).toContain('the solution of');
});

const task = {
  id: 'double',
  arguments: { x: 'int' },
  returns: 'int',
  train: [{ input: [1], output: 2 }],
  held_out: [{ input: [2], output: 4 }],
};

test.each([
  [{ held_out: [{ input: [1], output: 3 }] }, '"held_out[0]" has the input of "train[0]"'],
  [{ returns: 'float' }, 'a float is written with a point'],
  [{ train: [{ input: [true], output: 2 }] }, '"train[0].input[0]" is "true", which is not of the type int'],
  [{ train: [{ input: [1, 2], output: 2 }] }, 'must be a list of 1 argument, and has 2'],
  [{ train: [{ input: 1, output: 2 }] }, '"train[0].input" must be a list'],
  [{ train: [{ input: [1] }] }, '"train[0].output" is missing'],
  [{ train: [{ input: [1], output: 4 }] }, 'same output'],
  [{ returns: 'int | str', train: [{ input: [1], output: 'é'.repeat(3000) }] }, 'over 16 KiB'],
  [{ arguments: { k: 'int', xs: 'str' }, train: [{ input: ['a', 1], output: 2 }] }, 'order of "arguments": k, xs'],
  [{ train: [{ input: { xs: 1 }, output: 2 }] }, '"train[0].input" has "xs", which is no argument'],
  [{ train: [{ input: {}, output: 2 }] }, '"train[0].input" lacks the argument "x"'],
  [{ heldout: [] }, 'did you mean "held_out"'],
  [{ id: '../up' }, '"id" must be up to 80 letters'],
  [{ id: 'Double' }, 'it has the id of tasks.jsonl, line 1'],
  [{ id: 'again' }, 'it has the examples of tasks.jsonl, line 1'],
])('a line with %j is refused by itself', (changes, cause) => {
  const lines = [task, { ...task, ...changes }].map((each) => JSON.stringify(each));
  expect(parseTaskList(lines.join('\r\n'), 'tasks.jsonl')).toMatchObject([
    { task: { id: 'double' } },
    { source: 'tasks.jsonl, line 2', problem: expect.stringContaining(cause) },
  ]);
});

test('inputs that are given by name keep their meaning in any order of keys', () => {
  const examples = (n: number) => [{ input: { k: 1, n }, output: n - 1 }];
  const shown = (names) => {
    const file = JSON.stringify({ ...task, arguments: names, train: examples(5), held_out: examples(7) });
    return instructionOf(parseTaskList(file, 'f')[0].task).match(/solve\(.*?\)/g);
  };
  expect(shown({ n: 'int', k: 'int' })).toEqual(['solve(n: int, k: int)', 'solve(5, 1)']);
  expect(shown({ k: 'int', n: 'int' })).toEqual(['solve(k: int, n: int)', 'solve(1, 5)']);
});

test('a broken first line costs only itself, and an empty hint is none', () => {
  expect(parseTaskList(`{"id": NaN}\n${JSON.stringify({ ...task, hint: '' })}`, 'f')).toMatchObject([
    { source: 'f, line 1', problem: expect.stringContaining('this is not JSON') },
    { task: { id: 'double', hint: null } },
  ]);
  expect(parseTaskList(`[\n${JSON.stringify(task)}\n]`, 'f')[0].task.id).toBe('double');
});

test('a file may be a list of tasks or one task, and broken JSON is named', () => {
  for (const whole of [[task], task])
    expect(parseTaskList(JSON.stringify(whole, null, 2), 'f')[0].task.id).toBe('double');
  expect(() => parseTaskList('[{"id": 1,}]', 'f')).toThrow('f: this is not JSON');
  expect(() => parseTaskList('\n', 'f')).toThrow('no tasks');
});

test.each([
  ['def solve(): 1', 'def solve(): 1'],
  ['A try:\r\n```python\r\ndef solve(): 1\r\n```\r\nBetter:\r\n```\r\ndef solve(): 2\r\n```', 'def solve(): 2\n'],
  ['```py\ndef solve(): 1\n```\nUse it so:\n```py\nprint(solve())\n```', 'def solve(): 1\n'],
  ['1. Code:\n   ```python\n   def solve():\n       pass\n   ```', 'def solve():\n    pass\n'],
  ['````python\ndef solve(): """\n```\n"""\n````', 'def solve(): """\n```\n"""\n'],
  ['```python\ndef solve(): cut', 'def solve(): cut'],
])('the code in %j is found', (reply, code) => expect(codeIn(reply)).toBe(code));

test('a table is found by its inputs or its outputs, and labels that a program must name are none', () => {
  const examplesOf = (json: string) => parseValue(json).map(([input, output]) => ({ input: [input], output }));
  const lists = examplesOf('[[[3, 1, -2], [-2, 1, 3]], [[9, 8, 7], [7, 8, 9]], [[5, 4, 6], [4, 5, 6]]]');
  expect(['3 1 2 9 8 7', '[-2, 1, 3] [7, 8, 9]', '3 1 2', '0 1'].map((text) => holdsTable(text, lists))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  const labels = examplesOf('[[11, "positive"], [12, "positive"], [-13, "negative"], [-14, "negative"]]');
  expect(holdsTable('0 positive negative', labels)).toBe(false);
});
