import { InputError } from '../errors.ts';
import type { Attempt } from './attempts.ts';
import { groupBy } from './group-by.ts';
import type { Side } from './plan-matching.ts';

/** One entry of a comparison's ledger. */
export interface Cell extends Attempt {
  /** Earlier attempts at the same cell of an experiment, which gave no score. */
  retries: number;
}

/** Work that was done once is evidence once, however often it was graded. */
export function refuseSharedWork({ baseline, candidate }: Record<Side, readonly Attempt[]>): void {
  const theirs = new Map(baseline.map(({ work, id }) => [work, id]));
  const twin = candidate.find(({ work }) => theirs.has(work));
  if (!twin) return;
  const other = theirs.get(twin.work);
  throw new InputError(
    other === twin.id
      ? `${twin.id} is in both sets; name sets that share no run`
      : `${other} and ${twin.id} grade the same work; \`proctor show\` lists the checks that a regrade changed`,
  );
}

/** Each piece of work once, and of an experiment's attempts at a cell only the one that counts. Oldest first. */
export function cellsOf(attempts: readonly Attempt[]): Cell[] {
  const distinct = [...groupBy(attempts, ({ work }) => work).values()].flatMap(oneGrading);
  const cells = groupBy(distinct, ({ work, task, experiment }) =>
    experiment ? JSON.stringify([experiment.id, experiment.arm, experiment.repeat, task.digest]) : work,
  );
  return [...cells.values()].flatMap((tries) => {
    const counted = tries.find(({ flaw }) => flaw === null) ?? tries.at(-1);
    return counted ? { ...counted, retries: tries.length - 1 } : [];
  });
}

function oneGrading(gradings: readonly Attempt[]): Attempt[] {
  const whole = gradings.filter(({ result }) => result.standing === 'scored');
  const ids = [...new Set(whole.map(({ id }) => id))];
  if (ids.length > 1) throw new InputError(`${ids[0]} and ${ids[1]} grade the same work; name only one of them`);
  return whole.length > 0 ? whole.slice(0, 1) : gradings.slice(-1);
}
