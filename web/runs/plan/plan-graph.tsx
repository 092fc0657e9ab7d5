import './plan-graph.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { sessionIds } from '../../../core/harness/assignment.ts';
import type { Plan } from '../../../core/harness/plan.ts';
import type { Run } from '../../../core/run.ts';
import { latestOf } from '../../../core/session-status.ts';
import { addressOf } from '../../address.ts';
import { standingOf } from './standing.ts';

/** Heights are in pixels, and widths in columns, which stretch. */
const row = { pitch: 62, height: 40 };
const nodeWidth = 0.86;
const leastColumnPixels = 84;

interface Node {
  session: string;
  title: string;
  goal: string;
  /** The sessions whose work it needs. */
  needs: string[];
  wave: number;
  centre: number;
}

function nodesOf({ subtasks, waves }: Plan, columns: number): Node[] {
  const nodes = subtasks.map(({ id, goal, deps }) => {
    const wave = waves.findIndex((ids) => ids.includes(id));
    const peers = waves[wave] ?? [];
    const centre = (columns - peers.length) / 2 + peers.indexOf(id) + 0.5;
    return { session: sessionIds.subtask(id), title: id, goal, needs: deps.map(sessionIds.subtask), wave, centre };
  });
  const needs = nodes
    .map(({ session }) => session)
    .filter((session) => !nodes.some(({ needs }) => needs.includes(session)));
  const { integration } = sessionIds;
  const goal = 'Sees the whole task, and finishes it';
  return [...nodes, { session: integration, title: integration, goal, needs, wave: waves.length, centre: columns / 2 }];
}

/** An edge that passes over a wave goes down the gap beside its nodes, so that none hides it. */
function edge(from: Node, to: Node): string {
  const [top, bottom] = [from.wave * row.pitch + row.height, to.wave * row.pitch];
  const bend = (fromX: number, toX: number, y: number): string => {
    const gap = row.pitch - row.height;
    return `C${fromX},${y + gap / 2} ${toX},${y + gap / 2} ${toX},${y + gap}`;
  };
  if (to.wave === from.wave + 1) return `M${from.centre},${top}${bend(from.centre, to.centre, top)}`;
  const lane = from.centre + 0.48;
  const lastGap = bottom - row.pitch + row.height;
  return `M${from.centre},${top}${bend(from.centre, lane, top)}V${lastGap}${bend(lane, to.centre, lastGap)}`;
}

/** A row for each wave. Each subtask leads to its part of the transcript. */
export function PlanGraph({ run, plan }: { run: Run; plan: Plan }): ReactNode {
  const columns = Math.max(...plan.waves.map((wave) => wave.length));
  const nodes = nodesOf(plan, columns);
  const height = plan.waves.length * row.pitch + row.height;
  const across = (x: number): string => `${(x / columns) * 100}%`;
  const needsOf = (node: Node): Node[] => nodes.filter(({ session }) => node.needs.includes(session));
  return (
    <div className="plan-graph">
      <div className="plan-waves" aria-hidden>
        {plan.waves.map((ids, wave) => (
          <span key={ids.join()} style={{ top: wave * row.pitch, lineHeight: `${row.height}px` }}>
            Wave {wave + 1}
          </span>
        ))}
      </div>
      <div className="plan-nodes" style={{ height, minWidth: columns * leastColumnPixels, maxWidth: columns * 220 }}>
        <svg viewBox={`0 0 ${columns} ${height}`} preserveAspectRatio="none" aria-hidden>
          {nodes.flatMap((to) =>
            needsOf(to).map((from) => <path key={`${from.session} ${to.session}`} d={edge(from, to)} />),
          )}
        </svg>
        {nodes
          .toSorted((a, b) => a.wave - b.wave)
          .map((node) => {
            const { session, title, wave, centre } = node;
            const latest = latestOf(run.sessions, session);
            const [words, tone] = standingOf(latest, run);
            const needs = needsOf(node).map((need) => need.title);
            return (
              <Link
                key={session}
                href={addressOf(['runs', run.id, 'transcript'], { session })}
                title={`${title}: ${node.goal}`}
                data-tone={tone}
                style={{
                  top: wave * row.pitch,
                  height: row.height,
                  left: across(centre - nodeWidth / 2),
                  width: across(nodeWidth),
                }}
              >
                <strong className="clipped">{title}</strong>
                <span className="clipped">{latest?.rescues ? `${words}, rescued` : words}</span>
                <span className="unseen">{`wave ${wave + 1}, needs ${needs.join(', ') || 'nothing'}`}</span>
              </Link>
            );
          })}
      </div>
    </div>
  );
}
