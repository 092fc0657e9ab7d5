import { expect, test } from 'vitest';
import { continuedLog } from '../../../core/continued-log.ts';
import { settle } from '../../../core/experiments/cell.ts';
import { initialExperimentStatus } from '../../../core/experiments/status.ts';
import { noUsage } from '../../../core/usage.ts';

const check = (id: string, status: string) => ({
  id,
  status,
  weight: 1,
  earned: Number(status === 'PASS'),
  detail: '',
});
const run = { state: 'finished', error: null, assisted: [], checks: [check('a', 'PASS')], usage: noUsage, score: null };
const status = initialExperimentStatus(null, new Date(0));

test.each([
  ['a pass', {}, 'scored', 'scored'],
  ["the agent's failure", { checks: [check('a', 'FAIL')] }, 'scored', 'scored'],
  ['a run that the judge and a rescue helped', { assisted: ['judge', 'rescue'] }, 'scored', 'scored'],
  ['a steered run', { assisted: ['operator'] }, 'partial', 'partial'],
  ['a grading that failed midway', { checks: [check('a', 'PASS'), check('b', 'INFRA')] }, 'pending', 'partial'],
  ["a provider's error", { state: 'errored', error: { source: 'provider', message: '' } }, 'pending', 'errored'],
  ['a broken task', { state: 'errored', error: { source: 'task', message: '' } }, 'errored', 'errored'],
  ['a run that the user cancelled', { state: 'cancelled' }, 'cancelled', 'cancelled'],
])('%s', (_, changes, withRetriesLeft, withNone) => {
  const standings = [1, 0].map(
    (retriesLeft) => settle({ retries: 0, retriesLeft }, { ...run, ...changes }, status).standing,
  );
  expect(standings).toEqual([withRetriesLeft, withNone]);
});

const continued = (...events) =>
  continuedLog(
    events.map((event, index) => ({ key: null, event: { seq: index + 1, ...event } })),
    'run-1',
    new Date(0),
  ).map(({ event }) => `${event.seq} ${event.check?.id ?? event.type}`);
const begun = [{ type: 'admitted' }, { type: 'session_started' }, { type: 'reply', interventions: [] }];

test('a retry keeps the verdicts that were reached, a FAIL too, and grades only the rest', () => {
  const verdicts = [check('a', 'FAIL'), check('b', 'INFRA'), check('c', 'PASS')].map((check) => ({
    type: 'check',
    check,
  }));
  expect(continued(...begun, ...verdicts, { type: 'phase', phase: 'score' }, { type: 'ended' })).toEqual([
    '1 session_started',
    '2 reply',
    '3 a',
    '4 c',
    '5 continued',
  ]);
});

test.each([
  [
    'the failure, or of the grading of work that it cut short',
    [{ type: 'waiting' }, { type: 'failed' }, { type: 'check', check: check('a', 'FAIL') }],
  ],
  ['what an operator steered', [{ type: 'intervention' }, { type: 'reply', interventions: [4] }, { type: 'results' }]],
])('a retry keeps nothing of %s', (_, events) => {
  expect(continued(...begun, ...events)).toEqual(['1 session_started', '2 reply', '3 continued']);
});

test('a retry of a run that never began has no log', () => {
  expect(continued({ type: 'planned' }, { type: 'failed' })).toEqual([]);
});
