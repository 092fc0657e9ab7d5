import { expect, test } from 'vitest';
import type { CheckStatus } from '../../core/check.ts';
import { conclusionOf } from '../../core/conclusion.ts';
import type { NewEvent, RunError } from '../../core/events.ts';
import { recordFor } from '../../core/score.ts';
import { event, logOf } from '../support/events.ts';
import { bash, finish, TestRun, taskWith } from '../support/test-run.ts';

const builds = { id: 'builds', weight: 1, needs: [] };
const tests = { id: 'tests', weight: 3, needs: [] };

const started = [event('session_assigned'), event('sandbox_started'), event('session_started')];
const stopped = [...started, event('session_ended')];
const grading = event('sandbox_started', { sandbox: 'grading' });

function checked(check: typeof builds, status: CheckStatus): NewEvent {
  return event('check', { check: recordFor(check, status, '') });
}

function failed(source: RunError['source']): NewEvent {
  return event('failed', { error: { source, message: `the ${source} broke` } });
}

function conclude(...history: NewEvent[]): NewEvent<'ended'> & { statuses: CheckStatus[] } {
  const { events, status } = logOf(...history);
  const ending = conclusionOf(taskWith({ checks: [builds, tests] }), status, events);
  return { ...ending, statuses: ending.checks.map((check) => check.status) };
}

test.each(['done', 'blocked', 'turns', 'limit'] as const)(
  'a run that stopped as %s gets a whole score',
  (stopReason) => {
    const work = [...started, event('session_ended', { stopReason })];
    expect(conclude(...work, grading, checked(builds, 'PASS'), checked(tests, 'FAIL'))).toMatchObject({
      state: 'finished',
      score: { earned: 1, possible: 4, percent: 25, passed: false },
    });
  },
);

test('a check with no record is FAIL when infrastructure did not fail', () => {
  expect(conclude(...stopped, grading, checked(builds, 'PASS'))).toMatchObject({
    state: 'finished',
    statuses: ['PASS', 'FAIL'],
    score: { possible: 4, percent: 25 },
  });
});

test('a run that never got a sandbox is errored, with every check SKIPPED and no score', () => {
  const skipped = { status: 'SKIPPED', detail: 'the sandbox broke' };
  expect(conclude(failed('sandbox'))).toMatchObject({ state: 'errored', checks: [skipped, skipped], score: null });
});

test.each([
  ['before the grading sandbox is there', [], 'SKIPPED'],
  ['in the grading sandbox', [grading], 'INFRA'],
])('a failure %s that leaves nothing measured is an error and not a zero', (_, before, status) => {
  expect(conclude(...stopped, ...before, failed('oracle'))).toMatchObject({
    state: 'errored',
    statuses: [status, status],
    score: { possible: 0, percent: null, partialPercent: null, passed: null },
  });
});

test('a failure midway through grading keeps the verdicts so far, as a partial score', () => {
  expect(conclude(...stopped, grading, checked(builds, 'PASS'), failed('oracle'))).toMatchObject({
    state: 'finished',
    statuses: ['PASS', 'INFRA'],
    score: { earned: 1, possible: 1, percent: null, partialPercent: 100, passed: null },
  });
});

test('a run whose provider stopped the agent is errored, and its graded work is only partial', () => {
  const verdicts = [checked(builds, 'PASS'), checked(tests, 'PASS')];
  expect(conclude(...started, failed('provider'), grading, ...verdicts)).toMatchObject({
    state: 'errored',
    statuses: ['PASS', 'PASS'],
    score: { percent: null, partialPercent: 100, passed: null },
  });
});

test('after two failures, an unreached check names the one that ended grading', () => {
  const { checks } = conclude(...started, failed('provider'), grading, failed('oracle'));
  expect(checks[0]).toMatchObject({ status: 'INFRA', detail: 'the oracle broke' });
});

test('an outage does not lift a check out of the denominator when the submission failed its need', () => {
  const { events, status } = logOf(...stopped, grading, checked(builds, 'FAIL'), failed('oracle'));
  const { checks, score } = conclusionOf(
    taskWith({ checks: [{ id: 'starts', weight: 8, needs: ['builds'] }, builds, tests] }),
    status,
    events,
  );
  expect(checks.map((check) => check.status)).toEqual(['NOT_ATTEMPTED', 'FAIL', 'INFRA']);
  expect(score.possible).toBe(9);
});

test.each([
  ['the percent of the snapshot before the rescue', 'rescued', [builds, tests], 25],
  ["the run's own percent when the rescue changed nothing", 'before', [], 100],
  ['null when that snapshot was not graded to the end', 'rescued', [builds], null],
])('score.unassisted is %s', (_, snapshot, graded, unassisted) => {
  const run = new TestRun({ rescue: true }).wave().turn('main', [bash], { snapshot: 'before' }).end('main', 'turns');
  run.rescue('main').turn('rescue-main', [finish], { snapshot });
  run.append(checked(builds, 'PASS'), checked(tests, 'PASS'));
  for (const check of graded) {
    const record = recordFor(check, check === builds ? 'PASS' : 'FAIL', '');
    run.append({ type: 'snapshot_check', snapshot: 'before', check: record, output: '' });
  }
  expect(conclusionOf(taskWith({ checks: [builds, tests] }), run.status, run.events).score).toMatchObject({
    percent: 100,
    unassisted,
  });
});
