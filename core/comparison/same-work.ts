import { InputError } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { type Attempt, type LastAttempt, lastAttempts } from './attempts.ts';
import type { Side } from './plan-matching.ts';
import { oldestFirst } from './run-summary.ts';

/** Work that was done once is evidence once, however often it was graded. */
export function refuseSharedWork({ baseline, candidate }: Record<Side, readonly Attempt[]>): void {
  const theirs = new Map(baseline.map(({ planned, id }) => [planned, id]));
  const twin = candidate.find(({ planned }) => theirs.has(planned));
  if (!twin) return;
  const other = theirs.get(twin.planned);
  throw new InputError(
    other === twin.id
      ? `${twin.id} is in both sets; name sets that share no run`
      : `${other} and ${twin.id} grade the same work; \`proctor show\` lists the checks that a regrade changed`,
  );
}

/** The entries of a set's ledger: each piece of work once, however many of its runs were named. */
export function entriesOf(attempts: readonly Attempt[]): LastAttempt[] {
  return lastAttempts([...groupBy(oldestFirst(attempts), ({ work }) => work).values()].flatMap(oneGrading));
}

function oneGrading(gradings: readonly Attempt[]): Attempt[] {
  const whole = gradings.filter(({ result }) => result.standing === 'scored');
  const ids = [...new Set(whole.map(({ id }) => id))];
  if (ids.length > 1) throw new InputError(`${ids[0]} and ${ids[1]} grade the same work; name only one of them`);
  return whole.length > 0 ? whole.slice(0, 1) : gradings.slice(-1);
}
