import './compare.css';
import type { ReactNode } from 'react';
import type { PlanComparison, Share } from '../../core/comparison/plan-comparison.ts';
import { effortOf, matcherOf } from '../../core/comparison/plan-document.ts';
import { sides } from '../../core/comparison/plan-matching.ts';
import { list, section } from '../../core/render/document.ts';
import { Badge } from '../components/badge.tsx';
import { Panel } from '../components/page.tsx';
import { Sections } from '../report/blocks.tsx';
import { RunLink } from '../report/run-link.tsx';
import { ScoreBar } from '../runs/badges.tsx';

const titles = { baseline: 'Baseline', candidate: 'Candidate' };
const totals = { overhead: 'Planning, fixes and integration', total: 'In all' };

export function MatchedPlans({ comparison }: { comparison: PlanComparison }): ReactNode {
  const { task, rows, differences } = comparison;
  return (
    <>
      <Panel title={`Two plans for ${task}`} actions={matcherOf(comparison)} flush>
        <table className="matches" aria-label="Matched subtasks">
          <thead>
            <tr>
              {sides.map((side) => (
                <th key={side} scope="col">
                  <span className="row">
                    {titles[side]} <RunLink id={comparison[side].id} /> <ScoreBar score={comparison[side].score} />
                  </span>
                </th>
              ))}
            </tr>
          </thead>
          {rows.map((row) => (
            <tbody key={sides.map((side) => row[side]?.subtasks[0]?.id).join('/')}>
              <tr>
                {sides.map((side) => (
                  <td key={side}>
                    <Subtasks share={row[side]} />
                  </td>
                ))}
              </tr>
              {row.reason && (
                <tr>
                  <td colSpan={2} className="match-reason">
                    <span className="muted">Why they match:</span> {row.reason}
                  </td>
                </tr>
              )}
            </tbody>
          ))}
          {(['overhead', 'total'] as const).map((part) => (
            <tbody key={part}>
              <tr>
                {sides.map((side) => (
                  <td key={side}>
                    <strong>{totals[part]}</strong>
                    <p className="muted">{effortOf(comparison[side][part])}</p>
                  </td>
                ))}
              </tr>
            </tbody>
          ))}
        </table>
      </Panel>
      <Sections document={section('The runs also differ', list(differences))} />
    </>
  );
}

function Subtasks({ share }: { share: Share | null }): ReactNode {
  if (!share) return <span className="muted">Not in this plan.</span>;
  return (
    <div className="stack tight">
      {share.subtasks.map(({ id, goal, outcome, rescued }) => (
        <div key={id}>
          <div className="row">
            <strong>{id}</strong>
            <Badge tone={outcome === 'done' ? 'good' : 'warn'}>{outcome}</Badge>
            {rescued && <Badge>rescued</Badge>}
          </div>
          <p>{goal}</p>
        </div>
      ))}
      <p className="muted">{effortOf(share)}</p>
    </div>
  );
}
