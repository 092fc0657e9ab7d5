import { InputError } from '../errors.ts';
import { type Lapse, lapseOf, lapses } from './approval.ts';
import type { CitedReport, ReportHead } from './cited-report.ts';
import { type Claim, type ClaimsFile, placeOf, type Status } from './claims-file.ts';
import { inWords, meets, mismatchOf, requirementsOf } from './condition.ts';
import { findFigure, type Value } from './figure.ts';
import { formatValue } from './formats.ts';

export interface EvaluatedClaim {
  id: string;
  /** With the figure in place of each `{value}`. */
  text: string;
  /** As it stands: a claim whose approval has lapsed is in review. */
  status: Status;
  lapse: Lapse | null;
  report: string;
  figure: string;
  value: Value;
  formatted: string;
  condition: string | null;
  holds: boolean | null;
  /** Why it could not be approved now. */
  obstacle: string | null;
  note: string | null;
}

export interface Evaluation {
  title: string;
  /** False if an approval has lapsed, or a claim in review could not be approved. */
  passed: boolean;
  reports: (ReportHead & { key: string })[];
  claims: EvaluatedClaim[];
}

/** `reports` has each report that one of the file's claims cites. */
export function evaluate(file: ClaimsFile, reports: ReadonlyMap<string, CitedReport>): Evaluation {
  const claims = file.claims.map((claim) => evaluateClaim(claim, reports.get(claim.report) as CitedReport, file.path));
  return {
    title: file.title,
    passed: claims.every(({ status, lapse, obstacle }) => !lapse && !(status === 'in review' && obstacle)),
    reports: [...reports].map(([key, { head }]) => ({ key, ...head })),
    claims,
  };
}

/** What stands between a claim and the results, in words. */
export function remarksOn({ lapse, obstacle }: EvaluatedClaim): string[] {
  return [lapse && lapses[lapse], obstacle].flatMap((remark) => remark ?? []);
}

function evaluateClaim(claim: Claim, { head, content }: CitedReport, path: string): EvaluatedClaim {
  const { id, report, figure, format, expect = {}, note = null } = claim;
  const lapse = lapseOf(claim, head.digest);
  const problems: string[] = [];
  const complain = (problem: string, ...keys: string[]): null => {
    // New data may lack a figure that was there. To refuse the file would leave the old page standing.
    if (lapse !== 'data' && claim.status !== 'rejected')
      throw new InputError(`${placeOf(path, 'claims', id, ...keys)}: ${problem}`);
    problems.push(problem);
    return null;
  };
  const read = (named: string, ...keys: string[]): Value => {
    const found = findFigure(content, named);
    return found.problem === undefined ? found.value : complain(found.problem, ...keys);
  };

  const value = read(figure, 'figure');
  const requirements = requirementsOf(expect, (other, relation) => read(other, 'expect', relation, 'figure'));
  for (const requirement of requirements) {
    const mismatch = mismatchOf(value, requirement);
    if (mismatch) complain(mismatch, 'expect', requirement.relation);
  }
  const unmet = requirements.filter((requirement) => problems.length > 0 || !meets(value, requirement));

  const obstacles = [
    ...problems,
    value === null && 'the report has no value for its figure',
    unmet.length > 0 && `its figure is ${[value].flat().join(' to ')}, which is not ${inWords(unmet)}`,
    !head.final && 'its report is not final',
  ];
  const obstacle = obstacles.find(Boolean) || null;
  const formatted = formatValue(value, format);
  return {
    id,
    text: claim.text.replaceAll('{value}', () => formatted),
    status: claim.status === 'approved' && (lapse || obstacle) ? 'in review' : claim.status,
    lapse,
    report,
    figure,
    value,
    formatted,
    condition: requirements.length > 0 ? inWords(requirements) : null,
    holds: requirements.length > 0 ? unmet.length === 0 : null,
    obstacle,
    note,
  };
}
