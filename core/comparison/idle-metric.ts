import { measure, type Result } from '../analysis/metrics.ts';
import { InputError } from '../errors.ts';
import { quote, suggest } from '../parse.ts';

/** A misspelt check would otherwise read as a lack of evidence. */
export function refuseIdleMetric(scored: readonly Result[], metric: string): void {
  if (scored.length === 0 || scored.some((result) => measure(result, metric) !== null)) return;
  const checks = new Set(scored.flatMap((result) => result.checks.map(({ id }) => `check:${id}`)));
  const next = metric.startsWith('check:')
    ? suggest(metric, [...checks].slice(0, 50))
    : 'choose another, such as score';
  throw new InputError(`metric: none of these runs has a value for ${quote(metric)}; ${next}`);
}
