import { eventsOfType } from '../events.ts';
import { quote } from '../parse.ts';
import { someOf } from '../text.ts';
import { error, type Judgement, type Trial, warning } from './trial.ts';

/** `trials` all submit the same work, which `what` names, so any difference between them is the grader's. */
export function judgeFlakiness(trials: readonly Trial[], what: string): Judgement[] {
  const verdicts = trials.flatMap((trial) => eventsOfType(trial.events, 'check').map((event) => ({ trial, ...event })));
  return [...new Set(verdicts.map(({ check }) => check.id))].flatMap((id) => {
    // A check that did not run because of a flaky need is not flaky itself.
    const own = verdicts.filter(({ check }) => check.id === id && !/^needs "/.test(check.detail));
    const worst = own.toSorted((a, b) => a.check.earned - b.check.earned)[0]?.trial ?? null;
    const tests = varying(own.flatMap(({ cases = [] }) => cases)).map((test) => quote(test));
    const named = `${tests.length === 1 ? 'the test' : 'the tests'} ${someOf(tests, 10)}`;

    if (new Set(own.map(({ check }) => check.earned)).size > 1) {
      const earnings = own.map(({ check }) => `${Number(check.earned.toFixed(4))}/${check.weight}`).join(', ');
      const cause = tests.length > 0 ? `, because of ${named}` : '';
      const message = `check ${quote(id)} is flaky: ${what} earned ${earnings}${cause}; make it deterministic or remove it`;
      return error('flaky-check', worst, message);
    }
    if (tests.length === 0) return [];
    return warning(
      'flaky-test',
      worst,
      `in check ${quote(id)}, ${named} did not end the same way each time for ${what}`,
    );
  });
}

function varying(cases: readonly [id: string, outcome: string][]): string[] {
  const last = new Map(cases);
  return [...new Set(cases.filter(([id, outcome]) => last.get(id) !== outcome).map(([id]) => id))];
}
