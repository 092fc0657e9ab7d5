import { count } from '../render/figures.ts';
import { isMeasured } from '../score.ts';
import { someOf } from '../text.ts';
import { type Attempt, type Flaw, flaws } from './attempts.ts';
import { type Side, sides } from './plan-matching.ts';
import { type ComparisonRequest, flagOf, type Review } from './request.ts';

type Allowances = Pick<ComparisonRequest, 'allowMissing' | 'allowPartial' | 'allowInvalid'>;

export const flawDescriptions: Record<Flaw, string> = {
  fork: 'forked from another run',
  'follow-up': "a study's follow-up to another run",
  chained: 'given what the earlier runs of its chain left',
  steered: 'steered by an operator',
  errored: 'errored',
  partial: 'partial, as checks could not run',
  cancelled: 'cancelled',
  pending: 'not ended yet',
};

const scoredBy: Partial<Record<Flaw, keyof Allowances>> = {
  fork: 'allowInvalid',
  chained: 'allowInvalid',
  'follow-up': 'allowInvalid',
  steered: 'allowInvalid',
  partial: 'allowPartial',
};

export function isScored(attempt: Attempt, allowances: Allowances): boolean {
  return flawsOf(attempt).every((flaw) => isWaived(flaw, allowances));
}

/** Objects to each run that cannot be pooled, unless a flag says what to do with it. */
export function reviewRuns(sets: Record<Side, readonly Attempt[]>, allowances: Allowances): Review {
  const review: Review = { objections: [], warnings: [] };
  for (const side of sides) {
    for (const flaw of flaws) {
      const found = sets[side].filter((attempt) => flawsOf(attempt).includes(flaw));
      const facts = (attempts: readonly Attempt[]): string =>
        `${count(attempts.length, 'run')} of the ${side}: ${flawDescriptions[flaw]} (${someOf(attempts.map(({ id }) => id))})`;
      const scored = found.filter((attempt) => isScored(attempt, allowances));
      if (scored.length > 0) review.warnings.push(`Scored all the same, ${facts(scored)}.`);
      const mayBeMissing = allowances.allowMissing || (flaw === 'errored' && allowances.allowInvalid);
      if (found.length > 0 && !mayBeMissing && !isWaived(flaw, allowances))
        review.objections.push({ problem: facts(found), remedy: remedyFor(flaw) });
    }
  }
  return review;
}

/** A fork or a steered run may be partial as well, and then needs both flags. */
function flawsOf({ flaw, result }: Attempt): Flaw[] {
  if (flaw === null) return [];
  const isAlsoPartial = scoredBy[flaw] === 'allowInvalid' && result.checks.some(({ status }) => !isMeasured(status));
  return isAlsoPartial ? [flaw, 'partial'] : [flaw];
}

function isWaived(flaw: Flaw, allowances: Allowances): boolean {
  const allowance = scoredBy[flaw];
  return allowance !== undefined && allowances[allowance] === true;
}

function remedyFor(flaw: Flaw): string {
  const allowance = scoredBy[flaw];
  const goOn = `go on without such runs with ${flagOf('allowMissing')}`;
  if (flaw === 'pending') return `wait, or see the figures so far with ${flagOf('allowMissing')}`;
  return allowance ? `score such runs with ${flagOf(allowance)}, or ${goOn}` : goOn;
}
