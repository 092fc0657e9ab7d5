import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { observe } from '../../../core/studies/parity/observe.ts';
import { parity } from '../../../core/studies/parity/parity.ts';
import { parityFindingsSchema, parityOptionsSchema } from '../../../core/studies/parity/shapes.ts';

const ids = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => `t${from + index}`);
const grading = (passed: number, of = 10) => ({ passed: ids(0, passed), failed: ids(passed, of), score: 0 });

/** A run that passes so many of ten tests, and changes so many lines of each file. */
const work = (passed: number, lines: Record<string, number> = { a: 1 }, more = {}) => ({
  start: grading(0),
  end: grading(passed),
  build: 'ok',
  failure: passed === 10 ? null : 'failing_tests',
  files: Object.entries(lines).map(([path, added]) => ({ path, added, removed: 0 })),
  ...more,
});

/** Each task is the teacher's work and the student's. Null is a run that errored. */
function analyse(tasks, options = {}) {
  const trials = tasks.flatMap((sides, task) =>
    sides.map((facts, side) => ({
      ...{ task: `task-${task}`, arm: ['big', 'small'][side], repeat: 1, run: `run-${task}-${side}`, facts },
      ...{ standing: facts ? 'scored' : 'errored', usd: null, tokens: null, seconds: null, passed: null },
      ...{ assisted: [], retries: 0, reason: null, followUp: null },
    })),
  );
  const analysis = { id: null, name: 'parity', metric: 'score', arms: ['big', 'small'], range: [0, 1] };
  const conclusion = parity.analyse(parityOptionsSchema.parse({ kind: 'parity', ...options }), {
    trials,
    analysis,
    report: { final: true },
  });
  return { ...conclusion, ...parityFindingsSchema.parse(conclusion.findings) };
}
const times = (count: number, pair) => Array(count).fill(pair);

test('the figures follow their definitions', () => {
  const result = analyse([
    [work(10, { a: 8, b: 2 }), work(10, { a: 4, c: 1, 'Cargo.lock': 500, 'x/target/out': 9 })],
    [work(10, { a: 2 }), work(4, { b: 6 })],
    [work(2, {}), work(0, { a: 3 })],
    [work(0, {}), work(0, {})],
  ]);

  expect(result).toMatchObject({
    teacherPassRate: 0.5,
    studentPassRate: 0.25,
    agreement: 0.75,
    partialAgreement: 0.35,
  });
  expect(result.table).toEqual({ bothPassed: 1, onlyTeacher: 1, onlyStudent: 0, bothFailed: 2 });
  expect(result.tasks.map((task) => [task.filesJaccard, task.linesEditedRatio, task.approachMatch])).toEqual([
    [expect.closeTo(1 / 3), 0.5, true],
    [0, 3, false],
    [0, null, false],
    [null, null, false],
  ]);
  expect([result.filesJaccard, result.approachMatchRate]).toEqual([expect.closeTo(1 / 9), 0.25]);
});

describe('the gate', () => {
  test.each([
    ['exactly at a threshold', times(3, [work(3), work(10)]), {}, true, /partialAgreement is 0.3, at or above/],
    ['just under it', times(3, [work(3), work(10)]), { thresholds: { partialAgreement: 0.3000001 } }, false, /under/],
    ['disjoint files', times(3, [work(10), work(10, { b: 1 })]), {}, false, /^filesJaccard is 0, under 0.3$/],
    ['no work at all', times(3, [work(5, {}), work(5, {})]), {}, false, /neither arm changed a file/],
    ['two tasks', times(2, [work(10), work(10)]), {}, false, /needs 3 tasks .* has 2/],
    ['no task', [], {}, false, /has 0/],
    ['an outage', [...times(3, [work(3), work(3)]), [work(3), null]], {}, false, /0.225.*1 task without a pair/],
  ])('with %s', (_, tasks, options, passed, reason) => {
    expect(analyse(tasks, options).gate).toEqual({ passed, reason: expect.stringMatching(reason) });
  });
});

test('progress clears a copy of a weak teacher, and credits nothing that passed before', () => {
  const copy = analyse(times(60, [work(2), work(2)]));
  expect([copy.gate.passed, copy.progress.gap, copy.progress.noWorse]).toEqual([false, 0, 'yes']);

  const start = { start: grading(8) };
  const idle = analyse(times(12, [work(10, { a: 1 }, start), work(8, { a: 1 }, start)]));
  expect(idle).toMatchObject({ gate: { passed: true }, progress: { teacher: 1, student: 0, gap: -1, noWorse: 'no' } });
  expect(idle.warnings).toEqual([expect.stringContaining('credits no work')]);
});

test("no side gains by deleting the oracle's tests, or by adding its own", () => {
  const property = fc.property(fc.nat(10), fc.nat(10), fc.nat(30), (teacher, student, added) => {
    const end = { passed: [...ids(0, student), ...ids(100, 100 + added)], failed: [], score: 1 };
    const [task] = analyse([[work(teacher), work(student, { a: 1 }, { end })]]).tasks;
    expect([task.teacher.testRate, task.student.testRate]).toEqual([teacher / 10, student / 10]);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

const replies = (...commands: string[]) =>
  commands.map((command) => ({ type: 'reply', parts: [{ type: 'tool-call', name: 'bash', input: { command } }] }));
const changed = [{ type: 'changes', files: [{ path: 'a', added: 1, removed: 0 }] }];

test.each([
  ['loop', 'turns', [...replies(...'xababab'), ...changed], 'error'],
  ['budget', 'tokens', [...replies(...'abcabc'), ...changed], 'error'],
  ['gave_up', 'blocked', changed, 'ok'],
  ['gave_up', 'done', [], 'ok'],
  ['build_error', 'done', changed, 'error'],
  ['failing_tests', 'done', [...replies(...'aaaaaa'), ...changed], 'warn'],
])('a run fails by %s when it stops with %s', (failure, reason, events, build) => {
  const status = { stop: { reason }, checks: [{ build }], score: { passed: false }, snapshots: null };
  expect(observe({ events, status })).toMatchObject({ failure, build });
});
