import { expect, test } from 'vitest';
import { prompts } from '../../core/prompts.ts';
import { definitionOf, type Options, subtasks, taskWith } from '../support/test-run.ts';

const task = taskWith({ plan: subtasks({ a: [] }) });
const keyOf = (options: Options): string => definitionOf(options, task).key;

const variants: Options[] = [
  {},
  { agent: 'solution', model: undefined },
  { harness: 'monolithic+rules' },
  { harness: 'orchestrated' },
  { harness: 'parallel' },
  { harness: 'parallel', plan: { source: 'reference' } },
  { harness: 'parallel', plan: { granularity: 'fine' } },
  { harness: 'parallel', plan: { granularity: 'coarse' } },
  { harness: 'parallel', plan: { parallelism: 0 } },
  { harness: 'parallel', plan: { parallelism: 1 } },
  { judge: false },
  { judge: { every: 5 } },
  { judge: { model: 'test/b' } },
  { lessons: false },
  { rescue: true },
  { rescue: { turns: 5 } },
  { rescue: { tokens: 5 } },
  { rescue: { seconds: 5 } },
  { rescue: { keepTurns: 0 } },
  { budget: { turns: 5 } },
  { compaction: [] },
  { compaction: ['tool_result_mask', 'structured_eviction'] },
  { compaction: ['structured_eviction', 'tool_result_mask'] },
];

test('every option moves the key', () => {
  expect(new Set(variants.map(keyOf)).size).toBe(variants.length);
});

test.each<[Options, Options]>([
  [{}, { harness: 'monolithic', judge: true, lessons: true, rescue: false }],
  [{}, { judge: {} }],
  [{}, { judge: { every: 10, model: 'test/a' } }],
  [{}, { compaction: ['tool_result_mask', 'error_line_extraction', 'tool_output_recall'] }],
  [{ model: 'test/a' }, { model: 'a' }],
  [{ rescue: true }, { rescue: { turns: 20, keepTurns: 4 } }],
  [{ harness: 'parallel' }, { harness: 'parallel', plan: { source: 'agent', granularity: 'medium' } }],
])('%j has the key of %j', (implied, stated) => {
  expect(keyOf(implied)).toBe(keyOf(stated));
});

test("a run's resolved spec can be submitted again, and gives the same setup", () => {
  for (const options of variants) {
    const { spec, setup } = definitionOf(options, task);
    expect(definitionOf({ model: undefined, ...JSON.parse(JSON.stringify(spec)) }, task)).toMatchObject({
      spec,
      setup,
    });
  }
});

test("a fork's key is apart from its parent's, and from that of a fork elsewhere or with another message", () => {
  const fork = (id: string, turn: number, message?: string): string =>
    definitionOf({}, task, { parent: { id, kind: 'fork', turn }, prompts, message }).key;
  const keys = [keyOf({}), fork('a', 0), fork('a', 1), fork('b', 1), fork('a', 1, 'Hint.'), fork('a', 1, 'Other.')];
  expect(new Set(keys).size).toBe(keys.length);
  expect(fork('a', 1, 'Hint.')).toBe(keys[4]);
});
