import type { FailureReason, TestOutcome } from '../check.ts';
import type { CheckOf } from '../checks/check-definition.ts';
import { quote } from '../parse.ts';
import { someOf } from '../text.ts';
import { testFinder } from './find-test.ts';
import type { Results } from './read-reports.ts';
import { hasFailed, type TestCase, worstBy } from './test-case.ts';

export type Demands = Pick<CheckOf<'tests'>, 'require' | 'failToPass' | 'passToPass' | 'partial' | 'format'>;

export interface TestsVerdict {
  status: 'PASS' | 'FAIL';
  detail: string;
  reason?: FailureReason;
  share?: number;
  /** Absent, like `cases`, when there was no readable report. */
  tests?: Record<TestOutcome, number>;
  cases?: [id: string, outcome: TestOutcome][];
}

type Problem = [reason: FailureReason, detail: string | false];

const namesShown = 10;

/** What each list takes for a success. The last two are SWE-bench's table. */
const satisfies = {
  require: (test: TestCase): boolean => test.outcome === 'passed',
  failToPass: (test: TestCase): boolean => !hasFailed(test) && (test.outcome === 'passed' || !!test.failedAsExpected),
  passToPass: (test: TestCase): boolean => !hasFailed(test),
};

export function noResults(cause: string, exitCode: number): TestsVerdict {
  return { status: 'FAIL', reason: 'no-results', detail: `no results: ${cause}; the command exited with ${exitCode}` };
}

/** Passes only on positive evidence: tests ran, those that matter passed, and the exit code agrees. */
export function judgeTests({ cases, exitCode, build }: Results, demands: Demands): TestsVerdict {
  const { require, failToPass = [], passToPass = [] } = demands;
  const hasLists = failToPass.length + passToPass.length > 0;
  const named = new Set([...require, ...failToPass, ...passToPass]);
  const isNamed = ({ id, aliases }: TestCase): boolean => named.has(id) || aliases.some((alias) => named.has(alias));
  const silentFiles = new Set(cases.filter((test) => test.standsFor === 'file' && !isNamed(test)));
  const tests = cases.filter((test) => test.standsFor !== 'group' && !silentFiles.has(test));
  const counts = { passed: 0, failed: 0, errored: 0, skipped: 0 };
  for (const test of tests) counts[test.outcome] += 1;
  const worst = [...worstBy(tests, ({ id }) => [id]).values()];
  const seen = { tests: counts, cases: worst.map(({ id, outcome }): [string, TestOutcome] => [id, outcome]) };

  const find = testFinder(cases);
  const unmet = (list: keyof typeof satisfies): string[] =>
    [...new Set(demands[list])].filter((id) => {
      const test = find(id);
      return !test || !satisfies[list](test);
    });
  const missed = new Set([...unmet('require'), ...unmet('failToPass')]);
  const broken = unmet('passToPass');
  const wanting = [...new Set([...missed, ...broken])];
  const having = (outcomes: (TestOutcome | undefined)[], ids: Iterable<string>): string[] =>
    [...ids].filter((id) => outcomes.includes(find(id)?.outcome));

  const failing = worst.filter(hasFailed);
  const executed = worst.filter((test) => test.outcome !== 'skipped' || (hasLists && test.failedAsExpected)).length;
  const contradiction = contradictionIn(tests, exitCode, hasLists && demands.format === 'pytest-log');
  const problems: Problem[] = [
    ['skipped', listed('required tests that were skipped', having(['skipped'], wanting))],
    ['no-results', executed === 0 && `no results: ${build === 'error' ? 'the build failed' : 'no test was executed'}`],
    ['failed', !hasLists && listed(`${failing.length} of ${executed} tests failed`, idsOf(failing))],
    ['failed', hasLists && listed('tests that had to pass and failed', having(['failed', 'errored'], missed))],
    ['failed', listed('tests that passed before and now fail', having(['failed', 'errored'], broken))],
    ['absent', !hasLists && listed('test files that exited early or have no tests', idsOf([...silentFiles]))],
    ['absent', listed('required tests that did not run', having([undefined], wanting))],
    ['exit-code', contradiction],
  ];
  const found = problems.filter(([, detail]) => detail !== false);
  if (found.length === 0) return { status: 'PASS', detail: summaryOf(counts), ...seen };

  const verdict: TestsVerdict = {
    status: 'FAIL',
    reason: found[0]?.[0],
    detail: found.map(([, detail]) => detail).join('; '),
    ...seen,
  };
  if (!demands.partial || contradiction || executed === 0 || broken.length > 0) return verdict;
  // Without the lists any other failure is one more miss, or a check that failed could earn all of its weight.
  const goals = new Set([...require, ...failToPass]).size;
  const required = new Set(require.map((id) => find(id)?.id));
  const others = hasLists ? 0 : [...failing, ...silentFiles].filter(({ id }) => !required.has(id)).length;
  return { ...verdict, share: (goals - missed.size) / (goals + others) };
}

/** SWE-bench lets a log's failures go with exit code 0, which wrappers around pytest give. */
function contradictionIn(tests: readonly TestCase[], exitCode: number, mayExitZero: boolean): string | false {
  const hasFailures = tests.some((test) => hasFailed(test) && !test.failedAsExpected);
  if (exitCode !== 0) return !hasFailures && `the report shows no failure, but the command exited with ${exitCode}`;
  return hasFailures && !mayExitZero && 'the command exited with 0 in spite of the failures';
}

function summaryOf({ passed, failed, errored, skipped }: Record<TestOutcome, number>): string {
  return [
    `${passed} ${passed === 1 ? 'test' : 'tests'} passed`,
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
    ...(failed + errored > 0 ? [`${failed + errored} failed outside the lists`] : []),
  ].join(', ');
}

function idsOf(tests: readonly TestCase[]): string[] {
  return tests.map(({ id }) => id);
}

function listed(heading: string, names: readonly string[]): string | false {
  if (names.length === 0) return false;
  const quoted = names.map((name) => quote(name));
  return `${heading}: ${someOf(quoted, namesShown)}`;
}
