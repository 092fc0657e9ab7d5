import { standingSchema } from '../analysis/observation.ts';
import type { ArmReport, Report } from '../analysis/report.ts';
import { type Block, type Column, paragraph, section, table } from './document.ts';
import { dollars, level, percent, scaleOf, seconds, span, whole } from './figures.ts';

const name: Column<ArmReport> = ['Arm', (arm) => arm.name, 'left'];

export function armSections(report: Report): Block[] {
  const { arms } = report;
  const { value } = scaleOf(report);
  const [k, ...otherKs] = new Set(arms.flatMap((arm) => arm.k ?? []));
  const sharedK = otherKs.length === 0 ? k : 'k';
  return section(
    'Arms',
    table(arms, [
      name,
      ['Tasks', (arm) => arm.tasks],
      ['Scored runs', (arm) => arm.n],
      ['Mean by task', (arm) => value(arm.mean)],
      [`${level(report.level)} interval`, (arm) => span(arm.interval, value)],
      ['k', (arm) => (sharedK === 'k' ? arm.k : null)],
      [`pass@${sharedK}`, (arm) => percent(arm.passAtK)],
      [`pass^${sharedK}`, (arm) => (sharedK === 1 ? null : percent(arm.passHatK))],
    ]),
    table(arms, [
      name,
      ['Pooled runs', ({ pooled, n }) => pooled && share(pooled.count, n)],
      [`${level(report.level)} interval (Wilson)`, ({ pooled }) => span(pooled?.interval, percent)],
    ]),
    table(arms, [
      name,
      ['Tokens a run', (arm) => whole(arm.tokens)],
      ['Time a run', (arm) => seconds(arm.seconds)],
      ['Cost a run', (arm) => dollars(arm.usd)],
      ['Cost per solved task', (arm) => dollars(arm.usdPerSolved)],
    ]),
  );
}

export function ledgerSection(report: Report): Block[] {
  const { arms, ledger } = report;
  const counts = (['planned', ...standingSchema.options] as const).map(
    (standing): Column<Pick<ArmReport, 'ledger'>> => [
      `${standing.charAt(0).toUpperCase()}${standing.slice(1)}`,
      (row) => row.ledger[standing],
    ],
  );
  const total = arms.length > 1 ? [{ name: '(all)', ledger }] : [];
  // Another harness's rows say nothing of help, which is not to say that there was none.
  const knowsOfHelp =
    report.id !== null || arms.some((arm) => arm.assisted.judge + arm.assisted.rescue + arm.retries > 0);
  return section(
    'Ledger',
    table([...arms, ...total], [['Arm', (row) => row.name, 'left'], ...counts]),
    ledger.scored < ledger.planned ? cases(report) : [],
    table(knowsOfHelp ? arms : [], [
      name,
      ['Helped by the judge', (arm) => arm.assisted.judge],
      ['Rescued', (arm) => arm.assisted.rescue],
      ['Retries', (arm) => arm.retries],
    ]),
  );
}

function cases(report: Report): Block[] {
  const { value } = scaleOf(report);
  const byArm = table(report.arms, [
    name,
    ['Solved, of scored', ({ solved, n }) => (solved === null ? null : share(solved, n))],
    ['Solved, of planned', ({ solved, planned }) => (solved === null ? null : share(solved, planned))],
    ['Worst case', (arm) => value(arm.cases?.worst)],
    ['Best case', (arm) => value(arm.cases?.best)],
  ]);
  const meaning = report.range
    ? 'The worst and best case give every other run the lowest and the highest value.'
    : 'The metric has no bounds, so the other runs have no worst or best case.';
  return [paragraph(`Means count scored runs only. ${meaning}`), ...byArm];
}

function share(part: number, total: number): string {
  return total > 0 ? `${part}/${total} (${percent(part / total)})` : `${part}/${total}`;
}
