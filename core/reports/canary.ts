import { hasFailed, type TestCase, worstBy } from './test-case.ts';

/** What is known of a check's canaries, which are tests that must fail, apart from its reports. */
export interface CanaryTraces {
  /** Each canary has this in its name. */
  token: string;
  /** A runner took up a canary, and writes a kind of report that would show its failure. */
  isDue: boolean;
  /** That runner also never said that it stopped early. */
  isPromised: boolean;
  /** A canary saw a false assertion go through. */
  isTripped: boolean;
}

export interface CanaryFinding {
  /** The task's own tests. */
  cases: TestCase[];
  hasRun: boolean;
  /** How the runner was found to be lying. */
  caught: string | null;
}

export function findCanaries(all: readonly TestCase[], traces: CanaryTraces, isLog: boolean): CanaryFinding {
  const { token, isDue, isPromised, isTripped } = traces;
  const own = all.filter(({ id }) => !id.includes(token));
  const canaries = [...worstBy(all, ({ id }) => (id.includes(token) ? [id] : [])).values()];
  // node:test's canary is a todo, which TAP shows as an expected failure. pytest's is never expected to fail.
  const didFail = (test: TestCase): boolean => hasFailed(test) || (!isLog && test.failedAsExpected === true);
  // A failure may have stopped the runner before it got to its canary.
  const isExcused = !isPromised && own.some(hasFailed);
  const isMissing = canaries.length === 0 && own.some((test) => test.outcome === 'passed' && !test.standsFor);

  let caught: string | null = null;
  if (isTripped) caught = 'a false assertion did not fail';
  else if (canaries.some((test) => test.outcome === 'passed')) caught = 'a test that must fail passed';
  else if (isDue && !canaries.every(didFail)) caught = 'a test that must fail was not reported as failed';
  else if (isDue && isMissing && !isExcused) caught = 'a test that must fail is missing from the results';

  // pytest blames the last test, which is a canary, for a shared fixture that cannot be torn down.
  const teardown: TestCase[] = [{ id: 'teardown', aliases: [], outcome: 'errored' }];
  const hasTeardownError = isDue && canaries.some((test) => test.outcome === 'errored');
  return { cases: hasTeardownError ? [...own, ...teardown] : own, hasRun: canaries.length > 0, caught };
}
