import { expect, test } from 'vitest';
import type { NewEvent } from '../../core/events.ts';
import { type Setback, waitAfter } from '../../core/retries.ts';
import { event, logOf } from '../support/events.ts';

const fault: Setback = { step: 'main/1/reply', cause: 'fault', message: 'it broke' };

/** The seconds of each wait, when the setback recurs until the run gives up or has waited `most` times. */
function waitsFor(setback: Setback, { most = 50, earlier = [] as NewEvent[] } = {}): number[] {
  const waits: NewEvent<'waiting'>[] = [];
  while (waits.length < most) {
    const wait = waitAfter(logOf(...earlier, ...waits).events, setback);
    if (!wait) break;
    waits.push(wait);
  }
  return waits.map(({ seconds }) => seconds);
}

test('a fault gets eight attempts, with waits between them that double up to 15 s', () => {
  expect(waitsFor(fault)).toEqual([1, 2, 4, 8, 15, 15, 15]);
});

test.each(['throttled', 'unreachable', 'engine'] as const)('%s is waited out without limit', (cause) => {
  const earlier = Array.from({ length: 2000 }, () => event('waiting', { step: fault.step, cause }));
  expect(waitAfter(logOf(...earlier).events, { ...fault, cause })).toMatchObject({ cause, seconds: 15 });
});

test.each([
  ['back-off in the same step', { step: fault.step, cause: 'throttled' }],
  ['a fault in another step', { step: 'main/2/reply', cause: 'fault' }],
] as const)('%s spends no attempt', (_, fields) => {
  const earlier = Array.from({ length: 10 }, () => event('waiting', fields));
  expect(waitsFor(fault, { earlier })).toEqual(waitsFor(fault));
});

test("a provider's Retry-After replaces the back-off, but never makes a tight loop or buys more attempts", () => {
  expect(waitsFor({ ...fault, retryAfterSeconds: 90 })).toEqual(Array(7).fill(90));
  expect(waitsFor({ ...fault, retryAfterSeconds: 0 })[0]).toBeGreaterThan(0);
  expect(waitsFor({ ...fault, retryAfterSeconds: null })).toEqual(waitsFor(fault));
});
