import { type ReactNode, useMemo } from 'react';
import { groupBy } from '../../../core/group-by.ts';
import { render } from '../../../core/studies/fixes/render.ts';
import type { Attempt, FixesFindings } from '../../../core/studies/fixes/shapes.ts';
import { Badge } from '../../components/badge.tsx';
import { Panel } from '../../components/page.tsx';
import type { Column } from '../../components/table.tsx';
import { fractions } from '../axes.ts';
import { Sections } from '../blocks.tsx';
import { type Estimate, IntervalPlot } from '../interval-plot.tsx';
import { LongTable } from '../long-table.tsx';
import { RunLink } from '../run-link.tsx';

type Finding = [name: string, attempts: Attempt[]];

export function Fixes({ findings }: { findings: FixesFindings }): ReactNode {
  const { ranking, attempts } = findings;
  const estimates = useMemo(
    () =>
      ranking.map(
        ({ arm, rank, fixed, interval }): Estimate => ({
          name: rank === null ? `${arm} (no rank)` : `${rank}. ${arm}`,
          value: fixed,
          interval,
          tone: rank === null ? 'neutral' : 'accent',
        }),
      ),
    [ranking],
  );
  const ofEachArm = ranking.map(
    ({ arm }): Column<Finding> => ({
      title: arm,
      cell: ([, all]) =>
        all.filter((attempt) => attempt.arm === arm).map((attempt) => <Outcome key={attempt.run} attempt={attempt} />),
    }),
  );
  return (
    <>
      {attempts.length > 0 && (
        <>
          <Panel title="Findings fixed">
            <IntervalPlot label="The share that is fixed" kind="values" estimates={estimates} range={fractions} />
          </Panel>
          <Panel title="Each attempt" flush>
            <div className="blocks">
              <LongTable
                label="Attempts by finding"
                columns={[{ title: 'Finding', cell: ([name]) => name }, ...ofEachArm]}
                rows={[...groupBy(attempts, ({ finding }) => finding)]}
              />
            </div>
          </Panel>
        </>
      )}
      <Sections document={render(findings)} />
    </>
  );
}

function Outcome({ attempt }: { attempt: Attempt }): ReactNode {
  const { run, repeat, sound, closed, intact, clean, review, detail } = attempt;
  return (
    <div className="attempt" title={detail}>
      <RunLink id={run}>#{repeat}</RunLink>
      {sound ? (
        Object.entries({ closed, intact, clean }).map(([fact, holds]) => (
          <Badge key={fact} tone={holds === null ? 'neutral' : holds ? 'good' : 'bad'}>
            {holds === null ? `${fact}: unknown` : holds ? fact : `not ${fact}`}
          </Badge>
        ))
      ) : (
        <Badge tone="warn">unsound</Badge>
      )}
      {review && <RunLink id={review.run}>reviewed</RunLink>}
    </div>
  );
}
