import type { FailOn } from './options.ts';
import type { Comparison, Gate, Report } from './report.ts';

/** No gate passes without a verdict, or a job that asked too soon would pass whatever the runs go on to show. */
export function gateOf({ final, comparisons }: Pick<Report, 'final' | 'comparisons'>, failOn: FailOn): Gate {
  if (!final) return { passed: false, reason: 'the experiment has not finished, so there is no verdict' };
  const baseline = comparisons[0]?.baseline;
  if (baseline === undefined) return { passed: false, reason: 'there is no second arm, so there is no verdict' };
  const names = (some: readonly Comparison[]) =>
    `${some.map(({ arm }) => arm).join(', ')} ${some.length > 1 ? 'are' : 'is'}`;
  if (failOn === 'lower') {
    const lower = comparisons.filter(({ verdict }) => verdict === 'lower');
    if (lower.length > 0) return { passed: false, reason: `${names(lower)} lower than ${baseline}` };
    const unmeasured = comparisons.filter(({ tasks }) => tasks === 0);
    return unmeasured.length > 0
      ? { passed: false, reason: `${names(unmeasured)} not scored on any task that ${baseline} is` }
      : { passed: true, reason: 'no arm is shown to be lower' };
  }
  const claim = `higher than ${baseline}${comparisons.some(({ noWorse }) => noWorse) ? ', or no worse' : ''}`;
  const unproven = comparisons.filter(({ verdict, noWorse }) => verdict !== 'higher' && noWorse !== 'yes');
  return unproven.length > 0
    ? { passed: false, reason: `${names(unproven)} not shown to be ${claim}` }
    : { passed: true, reason: `${names(comparisons)} shown to be ${claim}` };
}
