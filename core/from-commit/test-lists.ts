import type { TestOutcome } from '../check.ts';

export type Cases = readonly (readonly [id: string, outcome: TestOutcome])[];

export interface TestLists {
  failToPass: string[];
  passToPass: string[];
  /** These two are in neither of a task's lists. */
  passToFail: string[];
  flaky: string[];
}

/** Sorts tests by some runs before the fix and some after it. A test that is absent, skipped or in error has not passed. */
export function testListsOf(before: readonly Cases[], after: readonly Cases[]): TestLists {
  const [passedBefore, passedAfter] = [before.map(passedIn), after.map(passedIn)];
  const lists: TestLists = { failToPass: [], passToPass: [], passToFail: [], flaky: [] };
  for (const id of [...new Set([...passedBefore, ...passedAfter].flatMap((passed) => [...passed]))].sort()) {
    const [was, is] = [passedBefore, passedAfter].map((runs) => new Set(runs.map((passed) => passed.has(id))));
    if (was?.size !== 1 || is?.size !== 1) lists.flaky.push(id);
    else if (is.has(false)) lists.passToFail.push(id);
    else lists[was.has(true) ? 'passToPass' : 'failToPass'].push(id);
  }
  return lists;
}

function passedIn(cases: Cases): Set<string> {
  return new Set(cases.flatMap(([id, outcome]) => (outcome === 'passed' ? id : [])));
}
