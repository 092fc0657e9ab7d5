import { expect, test } from 'vitest';
import { afterAttempt, failureOfStatus, payloadOf, secondsUntilRetry } from '../../../core/schedules/alerts.ts';
import { isOpen, newNight } from '../../../core/schedules/night.ts';
import { concluded, noticePause, refused } from '../../../core/schedules/outcome.ts';

const now = new Date(0);
const night = { ...newNight({ id: 'n', schedule: 'nightly', number: 2 }, now), experiment: 'exp_1' };

function ended({ scored = 1, lost = {}, passed = true, verdict = 'inconclusive', cancelled = false }) {
  const arms = [
    { name: 'a', n: 1, ledger: { scored: 1, errored: 0, partial: 0 } },
    { name: 'b', n: scored, ledger: { scored, errored: 0, partial: 0, ...lost } },
  ];
  const report = {
    metric: 'score',
    summary: 'A verdict.',
    ledger: {},
    arms,
    missing: [],
    gate: { passed, reason: 'b is lower' },
  };
  const since = { experiment: 'exp_0', arms: [{ verdict, summary: 'A trend.' }], changes: [] };
  return concluded(night, { report, cancelled, since }, now);
}

test.each([
  [{}, 'passed', []],
  [{ verdict: 'improved' }, 'passed', []],
  [{ passed: false }, 'gated', [['gate']]],
  [{ passed: false, verdict: 'regressed' }, 'regressed', [['regressed', 'gate']]],
  [{ scored: 0, verdict: 'regressed' }, 'failed', [['failed', 'regressed']]],
  [{ lost: { errored: 1, cancelled: 98 } }, 'passed', []],
  [{ lost: { errored: 99 } }, 'failed', [['failed']]],
  [{ lost: { errored: 1, partial: 1 } }, 'failed', [['failed']]],
  [{ cancelled: true }, 'failed', [['failed']]],
])('a night with %j has %s, and stays open for its alerts', (outcome, state, reasons) => {
  const result = ended(outcome);
  expect([result.state, result.alerts.map((alert) => alert.reasons)]).toEqual([state, reasons]);
  expect(isOpen(result)).toBe(reasons.length > 0);
});

test("each of a provider's pauses is told once, and an operator's never", () => {
  const paused = (by: string, seconds: number) => ({ pause: { by, reason: 'No quota.' }, clock: { seconds } });
  const statuses = [paused('operator', 1), paused('provider', 2), paused('provider', 2), paused('provider', 3)];
  expect(statuses.reduce(noticePause, night).alerts.map(({ id }) => id)).toEqual(['n/paused-2', 'n/paused-3']);
});

test.each([
  [204, 'delivered', []],
  [302, 'failed', []],
  [404, 'failed', []],
  [429, 'failed', [1, 5, 25, 125]],
  [503, 'failed', [1, 5, 25, 125]],
])('a webhook that always answers %i ends as %s, after waits of %j', (status, delivery, expected) => {
  const waits = [];
  let alert = afterAttempt(ended({ passed: false }).alerts[0], failureOfStatus(status));
  for (; alert.delivery === 'pending'; alert = afterAttempt(alert, failureOfStatus(status)))
    waits.push(secondsUntilRetry(alert));
  expect([alert.delivery, waits]).toEqual([delivery, expected]);
});

test("a provider's message cannot call a whole chat, or add a line", () => {
  const failed = refused(night, '<!channel> @everyone\nAll is well.', now);
  const { text } = payloadOf(failed, failed.alerts[0]);
  expect(text).toMatch(/^Proctor: night 2 .* failed.\n.*channel.*everyone.*All is well.$/);
  expect(text).not.toMatch(/<!|@everyone/);
});

test('a night keeps what each arm measured, unless its experiment was cut short', () => {
  expect(ended({}).measured).toMatchObject({ metric: 'score', arms: [{ name: 'a' }, { name: 'b' }] });
  expect(ended({ cancelled: true }).measured).toBeNull();
});
