import type { ArmReport, Comparison, Interval, Report } from '../analysis/report.ts';
import { type Cell, toCsv } from './csv.ts';

const columns = ['section', 'arm', 'baseline', 'task', 'run', 'name', 'value', 'low', 'high', 'text'] as const;
type Row = Partial<Record<(typeof columns)[number], Cell>>;
type Fact = string | number | boolean | null | undefined | { value?: number | null; interval: Interval | null };

/** One fact a row, under its name in the JSON report. `value`, `low` and `high` hold only numbers. */
export function reportCsv(report: Report): string {
  const { summary, id, name, metric, level, alternative, margin, final, looks, gate } = report;
  return toCsv(columns, [
    ...rows({ section: 'report' }, { summary, id, name, metric, level, alternative, margin, final, looks }),
    ...rows({ section: 'ledger' }, report.ledger),
    ...report.arms.flatMap(armRows),
    ...report.comparisons.flatMap(comparisonRows),
    ...report.tasks.flatMap(({ task, arms }) =>
      arms.flatMap(({ name: arm, n, mean }) => rows({ section: 'task', arm, task }, { n, mean })),
    ),
    ...report.missing.map(({ arm, task, run, standing, reason }) => ({
      section: 'missing',
      arm,
      task,
      run,
      name: standing,
      text: reason,
    })),
    ...report.warnings.flatMap((warning) => rows({ section: 'warning' }, { warning })),
    ...rows({ section: 'gate' }, gate ?? {}),
  ]);
}

function armRows({ name, mean, interval, pooled, ledger, cases, assisted, ...plain }: ArmReport): Row[] {
  return rows(
    { section: 'arm', arm: name },
    {
      mean: { value: mean, interval },
      ...plain,
      'pooled.count': pooled?.count,
      'pooled.rate': pooled && { value: pooled.rate, interval: pooled.interval },
      ...within('ledger', ledger),
      ...within('cases', cases),
      ...within('assisted', assisted),
    },
  );
}

function comparisonRows(comparison: Comparison): Row[] {
  const { arm, baseline, summary, verdict, decidedBy, tasks, pAdjusted, noWorse, pooled } = comparison;
  const facts = {
    summary,
    verdict,
    decidedBy,
    tasks,
    difference: { value: comparison.difference, interval: comparison.interval },
    ...within('p', comparison.p),
    pAdjusted,
    noWorse,
    costRatio: { value: comparison.costRatio, interval: comparison.costRatioInterval },
    'pooled.difference': pooled && { value: pooled.difference, interval: pooled.interval },
    bootstrapInterval: { interval: comparison.bootstrapInterval },
    ...within('pairedT', comparison.pairedT),
    ...within('cases', comparison.cases),
    ...within('needed', comparison.needed),
  };
  return [
    ...rows({ section: 'comparison', arm, baseline }, facts),
    ...comparison.flipped.flatMap(({ task, ...means }) => rows({ section: 'flipped', arm, baseline, task }, means)),
  ];
}

function within(parent: string, facts: Record<string, Fact> | null): Record<string, Fact> {
  return Object.fromEntries(Object.entries(facts ?? {}).map(([name, fact]) => [`${parent}.${name}`, fact]));
}

function rows(place: Row, facts: Record<string, Fact>): Row[] {
  return Object.entries(facts).flatMap(([name, fact]): Row[] => {
    if (fact === null || fact === undefined) return [];
    if (typeof fact === 'number') return [{ ...place, name, value: fact }];
    if (typeof fact !== 'object') return [{ ...place, name, text: String(fact) }];
    const { value = null, interval } = fact;
    return value === null && !interval ? [] : [{ ...place, name, value, low: interval?.[0], high: interval?.[1] }];
  });
}
