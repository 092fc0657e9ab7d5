import { expect, test } from 'vitest';
import { definitionOf, type Options, taskWith } from '../support/test-run.ts';

const script = { agent: 'solution', model: undefined };

test('the judge, lessons and three strategies are on by default, and rescue is off', () => {
  expect(definitionOf({}).spec).toMatchObject({
    judge: { every: 10, model: 'test/a' },
    lessons: true,
    rescue: false,
    compaction: ['tool_result_mask', 'error_line_extraction', 'tool_output_recall'],
  });
});

test('an option that is stated in part keeps its other defaults, and zero is a value', () => {
  const { spec } = definitionOf({ harness: 'parallel', plan: { parallelism: 0 }, rescue: { keepTurns: 0 } });
  expect(spec).toMatchObject({ plan: { source: 'agent', parallelism: 0 }, rescue: { turns: 20, keepTurns: 0 } });
});

test.each<[Options, string]>([
  [{ model: undefined }, 'model: '],
  [{ plan: { granularity: 'fine' } }, 'plan: the monolithic harness'],
  [{ harness: 'parallel', plan: { source: 'reference' } }, 'has no plan.json'],
  [{ ...script, harness: 'parallel' }, 'harness: '],
  [{ ...script, judge: true }, 'judge: '],
  [{ ...script, rescue: {} }, 'rescue: '],
  [{ ...script, lessons: true }, 'lessons: '],
  [{ ...script, compaction: ['tool_result_mask'] }, 'compaction: '],
])('%j is refused with %j', (options, cause) => {
  expect(() => definitionOf(options)).toThrow(cause);
});

test("a planner's option is refused beside a reference plan", () => {
  const options: Options = { harness: 'parallel', plan: { source: 'reference', parallelism: 0 } };
  expect(() => definitionOf(options, taskWith({ plan: [] }))).toThrow('plan.parallelism: ');
});
