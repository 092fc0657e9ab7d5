import { meanOf } from '../../analysis/arm-report.ts';
import { groupBy } from '../../group-by.ts';
import { tidy } from '../../score.ts';
import { meanInterval } from '../../statistics/mean-interval.ts';
import { mean } from '../../statistics/summaries.ts';
import { type ArmStanding, type Attempt, type FixesFindings, fewestObservations } from './shapes.ts';

/** Null if it turns on a review that gave no verdict. */
function isFixed({ closed, intact, clean }: Attempt): boolean | null {
  return closed && intact && clean;
}

/** A finding that was unsound for any attempt is left out for all, since its script or its tests cannot be trusted. */
export function rankArms(
  arms: readonly string[],
  attempts: readonly Attempt[],
  level: number,
): Pick<FixesFindings, 'shared' | 'ranking'> {
  const unsound = new Set(attempts.flatMap(({ sound, finding }) => (sound ? [] : finding)));
  const byArm = groupBy(
    attempts.filter(({ finding }) => !unsound.has(finding)),
    ({ arm }) => arm,
  );
  const known = new Map(arms.map((arm) => [arm, (byArm.get(arm) ?? []).filter((each) => isFixed(each) !== null)]));
  const { ranked, shared } = chooseRanked(known);

  const standings = arms.map((arm) => {
    const own = byArm.get(arm) ?? [];
    const counted = ranked.includes(arm) ? own.filter(({ finding }) => shared.has(finding)) : own;
    return standingOf(arm, counted, own, level);
  });
  const rivals = standings.filter(({ arm }) => ranked.includes(arm));
  for (const each of rivals) each.rank = 1 + rivals.filter(({ fixed }) => Number(fixed) > Number(each.fixed)).length;
  const place = ({ rank }: ArmStanding): number => rank ?? arms.length + 1;
  return { shared: [...shared].sort(), ranking: standings.sort((a, b) => place(a) - place(b)) };
}

/** Arms leave, the least observed first, until the rest have enough observations on what they share. Scores play no part. */
function chooseRanked(known: ReadonlyMap<string, Attempt[]>): { ranked: string[]; shared: Set<string> } {
  const entries = [...known].filter(([, own]) => own.length >= fewestObservations);
  for (entries.sort(([, a], [, b]) => b.length - a.length); entries.length > 0; entries.pop()) {
    const [first = [], ...others] = entries.map(([, own]) => new Set(own.map(({ finding }) => finding)));
    const shared = new Set([...first].filter((finding) => others.every((findings) => findings.has(finding))));
    if (entries.every(([, own]) => own.filter(({ finding }) => shared.has(finding)).length >= fewestObservations))
      return { ranked: entries.map(([arm]) => arm), shared };
  }
  return { ranked: [], shared: new Set() };
}

function standingOf(arm: string, counted: readonly Attempt[], all: readonly Attempt[], level: number): ArmStanding {
  const byFinding = [...groupBy(counted, ({ finding }) => finding).values()];
  const valuesOf = (fact: (attempt: Attempt) => boolean | number | null): number[][] =>
    byFinding
      .map((attempts) => attempts.flatMap((each) => fact(each) ?? []).map(Number))
      .filter(({ length }) => length);
  const rateOf = (fact: Parameters<typeof valuesOf>[0]): number | null => {
    const rate = meanOf(valuesOf(fact).map(mean));
    return rate && tidy(rate);
  };
  const outcomes = valuesOf(isFixed);
  const interval = meanInterval(outcomes, { level, range: [0, 1] });
  return {
    arm,
    rank: null,
    findings: outcomes.length,
    n: outcomes.flat().length,
    fixed: rateOf(isFixed),
    interval: interval && [...interval],
    closed: rateOf(({ closed }) => closed),
    intact: rateOf(({ intact }) => intact),
    clean: rateOf(({ clean }) => clean),
    unreviewed: all.filter(({ clean }) => clean === null).length,
    tampered: all.filter(({ tampering }) => tampering.length > 0).length,
    linesChanged: rateOf(({ diff }) => diff.added + diff.removed),
  };
}
