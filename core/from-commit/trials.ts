import type { CheckRecord } from '../check.ts';
import { Rejection } from './rejection.ts';
import { lacksDependencies } from './split-commit.ts';
import { type Cases, type TestLists, testListsOf } from './test-lists.ts';

/** One run of the commit's tests, before its fix or after it. */
export interface Trial {
  run: string;
  check: CheckRecord;
  cases: Cases;
  output: string;
}

export interface Trials {
  before: readonly Trial[];
  after: readonly [Trial, ...Trial[]];
}

const wayOut =
  'Proctor gets reports from vitest, jest, node --test and pytest; ' +
  'have any other runner write JUnit XML or TAP, and name the files with --report';

/** The lists of a commit that makes a task. `dependencies` are the files in which it asks for new packages. */
export function judgeTrials({ before, after }: Trials, dependencies: readonly string[]): TestLists {
  const casesOf = (trials: readonly Trial[]): Cases[] => trials.map(({ cases }) => cases);
  const lists = testListsOf(casesOf(before), casesOf(after));
  const [fixed] = after;
  const evidence = evidenceOf(fixed);
  const hasGain = lists.failToPass.length > 0;

  if ([...before, ...after].every(({ cases }) => cases.length === 0)) {
    const next = fixed.check.detail.startsWith('no results') ? wayOut : 'raise --timeout, or test less';
    throw new Rejection('no-report', `the test command gave no report (${fixed.check.detail}). ${next}`, evidence);
  }
  const fails = fixed.check.status !== 'PASS';
  if (dependencies.length > 0 && fails && (!hasGain || lists.passToFail.length > 0)) {
    throw lacksDependencies(dependencies, evidence);
  }
  if (!hasGain) {
    const flaky = lists.flaky.length > 0 ? `, apart from ${lists.flaky.length} flaky` : '';
    const detail = `no test goes from failing to passing${flaky}; with the fix: ${fixed.check.detail}`;
    throw new Rejection('no-fail-to-pass', detail, evidence);
  }
  return lists;
}

export function failsItsOwnTask(proof: Trial): Rejection {
  return new Rejection('solution-fails', `its own fix fails the task: ${proof.check.detail}`, evidenceOf(proof));
}

function evidenceOf({ run, output }: Trial): Rejection['evidence'] {
  return { run, output: output.trimEnd().slice(-2000).toWellFormed() };
}
