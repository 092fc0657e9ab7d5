import { expect, test } from 'vitest';
import {
  conditionsOf,
  describeDifference,
  describeMixture,
  differencesBetween,
  mixturesIn,
  tasksOnlyIn,
} from '../../../core/comparison/differences.ts';
import { prompts } from '../../../core/prompts.ts';
import { definitionOf, subtasks, taskWith } from '../../support/test-run.ts';

function run(options = {}, { task = {}, provenance = {}, texts = {}, status = undefined } = {}) {
  const definition = definitionOf(options, taskWith({ plan: subtasks({ a: [] }), ...task }));
  return conditionsOf(
    { ...definition, provenance: { ...definition.provenance, ...provenance }, prompts: { ...prompts, ...texts } },
    status,
  );
}

const between = (a, b) => differencesBetween([a], [b]).map(({ field, follows }) => [field, ...follows].join(' < '));

test.each([
  [{ seed: 7 }, []],
  [{ budget: { seconds: 900 } }, ['budget.seconds']],
  [{ sampling: { temperature: 0 } }, ['sampling.temperature']],
  [{ files: { 'AGENTS.md': '' } }, ['files.AGENTS.md']],
  [{ systemPrompt: { append: 'none' } }, ['systemPrompt.append']],
  [{ judge: false }, ['judge']],
  [{ rescue: true }, ['rescue']],
  [{ lessons: false }, ['lessons']],
  [{ harness: 'monolithic+rules' }, ['harness']],
  [{ harness: 'parallel' }, ['harness', 'plan < harness']],
  [{ model: 'test/b' }, ['model', 'judge.model < model']],
  [{ model: 'test/b', judge: { model: 'test/a' } }, ['model']],
  [{ model: 'test/b', judge: { model: 'test/c' } }, ['model', 'judge.model']],
  [
    { agent: 'solution', model: undefined },
    ['agent', 'model < agent', 'judge < agent', 'lessons < agent', 'compaction < agent'],
  ],
])('%j differs from the defaults in %j', (options, expected) => {
  expect(between(run(), run(options)).sort()).toEqual(expected.toSorted());
  expect(between(run(options), run()).sort()).toEqual(expected.toSorted());
});

test.each([
  ['backend', 'bubblewrap'],
  ['network', true],
  ['baseUrl', 'http://other.invalid/v1'],
  ['contextWindow', null],
  ['quantization', 'Q4'],
  ['harnessVersion', 99],
  ['oracleVersion', 99],
])('a change of %s is named, though the spec is the same', (field, value) => {
  expect(between(run(), run({}, { provenance: { [field]: value } }))).toEqual([field]);
});

test("a model's provider follows from it, and a setting of an option that both have on follows from nothing", () => {
  const other = run({ model: 'test/b', judge: false }, { provenance: { baseUrl: 'http://other.invalid/v1' } });
  expect(between(run({ judge: false }), other)).toEqual(['model', 'baseUrl < model']);
  expect(between(run({ rescue: true }), run({ rescue: { tokens: 5 } }))).toEqual(['rescue.tokens']);
});

test('a reworded prompt counts only if both runs are sent it, wherever in the text the change is', () => {
  expect(between(run(), run({}, { texts: { planner: 'Plan.' } }))).toEqual([]);
  expect(between(run(), run({}, { texts: { system: `${prompts.system}!` } }))).toEqual(['prompts.system']);
});

test('the image and the served model count once they are known', () => {
  const ran = (imageId, servedModel) => run({}, { status: { prepared: { image: 'own', imageId }, servedModel } });
  expect(between(ran('1', 'a-may'), ran('2', 'a-june'))).toEqual(['image.id', 'servedModel']);
  expect(between(ran('1', 'a-may'), run())).toEqual([]);
});

test('a new version of a task does not excuse the budget that it brings', () => {
  const version = (digest, seconds) => run({}, { task: { digest, budget: { seconds } } });
  const differences = differencesBetween([version('old', 600)], [version('new', 900)]);
  expect(differences.map(({ follows }) => follows)).toEqual([[], []]);
  expect(differences.map((difference) => describeDifference(difference))).toEqual([
    'budget.seconds is 600 in the baseline and 900 in the candidate (task "task")',
    `the task's version is old in the baseline and new in the candidate (task "task")`,
  ]);
});

test('tasks are compared each with itself', () => {
  const on = (name, seconds, options = {}) => run(options, { task: { name, digest: name, budget: { seconds } } });
  const side = [on('short', 60), on('long', 600)];
  expect(differencesBetween(side, [on('long', 600), on('new', 5)])).toEqual([]);
  expect(tasksOnlyIn(side, [on('long', 600)])).toEqual(['short']);
  expect(mixturesIn(side)).toEqual([]);
  expect(mixturesIn([...side, on('long', 601), on('new', 5, { lessons: false })]).map(describeMixture)).toEqual([
    'lessons is none or on',
    'budget.seconds is 600 or 601 (task "long")',
  ]);
});
