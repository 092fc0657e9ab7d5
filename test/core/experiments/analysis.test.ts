import { expect, test } from 'vitest';
import { warningsAboutExperiment } from '../../../core/comparison/review-experiments.ts';
import { analysisOf } from '../../../core/experiments/analysis.ts';
import { isSecondChance } from '../../../core/experiments/cell.ts';
import { initialExperimentStatus } from '../../../core/experiments/status.ts';

const status = { ...initialExperimentStatus(null, new Date(0)), endedAt: new Date(1).toISOString() };
const planned = { margin: 0.05, minEffect: 0.2, failOn: 'not-proven' };
const record = { id: 'exp-1', name: 'e', status, design: { arms: [], budget: {}, level: 0.9, ...planned } };

test("a report in another unit takes neither the experiment's margin nor its gate", () => {
  expect(analysisOf(record, { metric: 'passed' })).toMatchObject(planned);
  const cost = analysisOf(record, { metric: 'usd' });
  expect([cost.level, cost.margin, cost.minEffect, cost.failOn]).toEqual([0.9, undefined, undefined, undefined]);
  expect(analysisOf(record, { metric: 'usd', margin: 2 }).margin).toBe(2);
});

test.each([
  ['an errored run begun afresh', { standing: 'errored' }, { afresh: true }, true],
  ['a run that had made no turn', { turns: 0 }, { afresh: true }, false],
  ['a cancelled run that goes on', {}, {}, false],
  ['a cancelled run that no snapshot holds', {}, { stateful: true }, true],
  ['a run that was steered, and then cancelled', { assisted: ['operator'] }, {}, true],
  ['an errored run that no snapshot holds', { standing: 'errored' }, { stateful: true }, false],
])('whether a retry is a second chance for %s', (_, result, retry, expected) => {
  const cell = { result: { standing: 'cancelled', turns: 3, assisted: [], ...result } };
  expect(isSecondChance(cell, { afresh: false, stateful: false, ...retry })).toBe(expected);
});

test.each([
  [{ endedAt: null }, 'has not ended'],
  [{ halt: 'cancelled' }, 'was cancelled'],
  [{ halt: 'usd' }, 'stopped at a cap'],
  [{ halt: 'answer', looks: 2 }, 'stopped early and was extended'],
])('compare warns of an experiment with %j', (changes, words) => {
  expect(warningsAboutExperiment('exp-1', { status: { ...status, ...changes } })).toEqual([
    expect.stringContaining(words),
  ]);
});

test('compare has no warning for an experiment that ran as planned', () => {
  expect(warningsAboutExperiment('exp-1', record)).toEqual([]);
});
