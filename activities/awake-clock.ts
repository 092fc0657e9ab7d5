/**
 * A clock that stands still while this process does. Budgets and deadlines use it, so that a closed laptop or a
 * stopped process spends none of them. It adds up the gaps between ticks, and counts a long gap as a short one.
 */
const tickMs = 250;
const longestGapMs = 2 * tickMs;

let lastTick = performance.now();
let total = 0;

export function awakeMs(): number {
  const now = performance.now();
  total += Math.min(now - lastTick, longestGapMs);
  lastTick = now;
  return total;
}

setInterval(awakeMs, tickMs).unref();

export class DeadlineError extends Error {
  override readonly name: string = 'DeadlineError';
}

/**
 * Runs `work` with a signal that aborts after `ms` on the awake clock, or when `outer` does. The promise rejects at
 * that moment, with a `DeadlineError` or the outer reason, even if `work` takes no notice of its signal.
 */
export async function withDeadline<T>(
  { ms, what, signal: outer }: { ms: number; what: string; signal?: AbortSignal },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });
  const passOn = (): void => controller.abort(outer?.reason);
  outer?.addEventListener('abort', passOn);

  const end = awakeMs() + ms;
  const check = (): void => {
    const left = end - awakeMs();
    if (left > 0) timer = setTimeout(check, Math.min(left, tickMs));
    else controller.abort(new DeadlineError(`${what} took more than ${Number((ms / 1000).toFixed(1))} s`));
  };
  let timer = setTimeout(check, Math.min(ms, tickMs));
  try {
    return await Promise.race([aborted, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', passOn);
  }
}
