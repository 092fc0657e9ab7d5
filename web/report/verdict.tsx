import { type ReactNode, useMemo } from 'react';
import { metricSchema } from '../../core/analysis/metrics.ts';
import type { Comparison, Report } from '../../core/analysis/report.ts';
import { isFraction, level, scaleOf } from '../../core/render/figures.ts';
import { basisOf, furtherSummaries } from '../../core/render/report-sections.ts';
import type { Tone } from '../components/badge.tsx';
import { Notice } from '../components/notice.tsx';
import { Panel } from '../components/page.tsx';
import { Sentences, Warnings } from './blocks.tsx';
import { CostPlot } from './cost-plot.tsx';
import { IntervalPlot } from './interval-plot.tsx';

/** The answer in words, what qualifies it, and the plots that show it. */
export function Verdict({ report }: { report: Report }): ReactNode {
  const { summary, gate, warnings, arms, comparisons } = report;
  return (
    <>
      <section className="panel verdict stack tight" aria-label="Verdict">
        <p className="verdict-summary">{summary}</p>
        {report.final && <Sentences items={furtherSummaries(report)} />}
        <p className="muted">{basisOf(report)}</p>
      </section>
      {gate && (
        <Notice tone={gate.passed ? 'good' : 'bad'} title={gate.passed ? 'The gate passed:' : 'The gate failed:'}>
          {gate.reason}
        </Notice>
      )}
      <Warnings warnings={warnings} />
      {arms.some(({ mean }) => mean !== null) && (
        <div className="columns">
          <div className="stack">
            {comparisons.length > 0 && <Differences report={report} />}
            <Means report={report} />
          </div>
          {isFraction(report) && (
            <Panel title="Score against cost">
              <CostPlot metric={report.metric} spenders={arms} />
            </Panel>
          )}
        </div>
      )}
    </>
  );
}

/** Only of Proctor's own scores is it known that higher is good. */
function toneOf({ verdict }: Comparison, { range, metric }: Report): Tone {
  if (verdict === 'inconclusive') return 'neutral';
  return range && metricSchema.safeParse(metric).success ? (verdict === 'higher' ? 'good' : 'bad') : 'accent';
}

function Differences({ report }: { report: Report }): ReactNode {
  const { comparisons, range, margin, final, arms } = report;
  const estimates = useMemo(
    () =>
      report.comparisons.map((each) => ({
        name: each.arm,
        value: each.difference,
        interval: each.interval,
        tone: toneOf(each, report),
      })),
    [report],
  );
  const hasIntervals = comparisons.some(({ interval }) => interval);
  return (
    <Panel
      title={`Difference from ${arms[0]?.name}${final ? '' : ', so far'}`}
      actions={hasIntervals && `${level(report.level)} intervals`}
    >
      <IntervalPlot label="Differences" kind="differences" estimates={estimates} range={range} margin={margin} />
      {margin !== null && <p className="muted">The dashed line is the margin of {scaleOf(report).size(margin)}.</p>}
    </Panel>
  );
}

function Means({ report: { arms, metric, range } }: { report: Report }): ReactNode {
  const estimates = useMemo(() => arms.map(({ name, mean, interval }) => ({ name, value: mean, interval })), [arms]);
  return (
    <Panel title="Each arm's mean" actions={`${metric}, over its tasks`}>
      <IntervalPlot label="Means" kind="values" estimates={estimates} range={range} />
    </Panel>
  );
}
