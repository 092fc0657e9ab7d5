import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

let clock: typeof import('../../activities/awake-clock.ts');
let sleptMs = 0;

beforeEach(async () => {
  sleptMs = 0;
  vi.useFakeTimers({ now: 0, toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval'] });
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now() + sleptMs);
  vi.resetModules();
  clock = await import('../../activities/awake-clock.ts');
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** Time passes and no timer fires, as in a stopped process. */
function sleepAnHour(): void {
  sleptMs += 3_600_000;
}

/** Starts work that never ends and takes no notice of its signal. */
function hang(ms: number, outer?: AbortSignal): { error?: unknown; signal?: AbortSignal } {
  const seen: ReturnType<typeof hang> = {};
  const work = (signal: AbortSignal): Promise<never> => {
    seen.signal = signal;
    return new Promise(() => {});
  };
  clock.withDeadline({ ms, what: 'the call', signal: outer }, work).catch((error) => Object.assign(seen, { error }));
  return seen;
}

test('the clock counts waking time in full, and under a second of a sleep', () => {
  vi.advanceTimersByTime(60_100);
  expect(clock.awakeMs()).toBe(60_100);
  sleepAnHour();
  expect(clock.awakeMs()).toBeLessThan(61_100);
});

test('a deadline rejects and aborts when it is due, even if the work takes no notice', async () => {
  const seen = hang(1100);
  await vi.advanceTimersByTimeAsync(1099);
  expect(seen.signal?.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(seen.error).toEqual(new clock.DeadlineError('the call took more than 1.1 s'));
  expect(seen.signal?.reason).toBe(seen.error);
});

test('a sleep does not spend a deadline', async () => {
  const seen = hang(10_000);
  sleepAnHour();
  await vi.advanceTimersByTimeAsync(9000);
  expect(seen.error).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1000);
  expect(seen.error).toBeInstanceOf(clock.DeadlineError);
});

test.each([2 ** 31, Number.POSITIVE_INFINITY])('a deadline of %d ms does not overflow into none', async (ms) => {
  const seen = hang(ms);
  await vi.advanceTimersByTimeAsync(5000);
  expect(seen.signal?.aborted).toBe(false);
});

test('an outer abort gives its own reason, and keeps later work from starting', async () => {
  const outer = new AbortController();
  const running = hang(10_000, outer.signal);
  outer.abort('cancelled');
  const late = hang(10_000, outer.signal);
  await vi.advanceTimersByTimeAsync(0);
  expect([running.error, running.signal?.reason]).toEqual(['cancelled', 'cancelled']);
  expect(late).toEqual({ error: 'cancelled' });
});

test('work that ends in time gives its result or its error, and leaves no timer or listener', async () => {
  const options = { ms: 1000, what: 'the call', signal: new AbortController().signal };
  const timers = vi.getTimerCount();
  expect(await clock.withDeadline(options, async () => 'reply')).toBe('reply');
  await expect(clock.withDeadline(options, () => Promise.reject(new Error('refused')))).rejects.toThrow('refused');
  expect(vi.getTimerCount()).toBe(timers);
  expect(getEventListeners(options.signal, 'abort')).toEqual([]);
});
