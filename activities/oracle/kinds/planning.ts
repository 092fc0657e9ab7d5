import { globMatcher } from '../../../core/globs.ts';
import { failure } from '../../../core/matching/findings.ts';
import { quote } from '../../../core/parse.ts';
import { count } from '../../../core/render/figures.ts';
import type { Grade } from '../grader.ts';

export const gradePlanning: Grade<'planning'> = async ({ document, minBytes, mayChange }, { submission: { past } }) => {
  const planned = past.planned ?? (await past.before(document, minBytes));
  if (!planned || !(await past.includes(planned))) {
    const detail = `no planner gave a plan, and ${quote(document)} never had ${count(minBytes, 'byte')}`;
    return { status: 'NOT_ATTEMPTED', detail };
  }
  const isAllowed = globMatcher(mayChange);
  const early = (await past.changedBy(planned)).filter((path) => path !== document && !isAllowed(path));
  if (early.length > 0) return failure(early.map((path) => `${quote(path)} was changed before there was a plan`));
  return { status: 'PASS', detail: `the work began after the plan, from the snapshot ${planned.slice(0, 12)}` };
};
