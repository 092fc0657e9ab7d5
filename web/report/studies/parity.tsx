import { dot, type PlotOptions, ruleY } from '@observablehq/plot';
import { type ReactNode, useCallback, useMemo } from 'react';
import { scaleOf } from '../../../core/render/figures.ts';
import { render } from '../../../core/studies/parity/render.ts';
import type { ParityFindings, TaskParity } from '../../../core/studies/parity/shapes.ts';
import { colourAt, Legend } from '../../components/legend.tsx';
import { Panel } from '../../components/page.tsx';
import { fractions, labelledRows, valueAxis } from '../axes.ts';
import { Sections } from '../blocks.tsx';
import { Figure } from '../figure.tsx';
import { IntervalPlot } from '../interval-plot.tsx';

const tones = { yes: 'good', no: 'bad', unknown: 'neutral' } as const;
const tasksPlotted = 30;

export function Parity({ findings }: { findings: ParityFindings }): ReactNode {
  const { teacher, student, progress, tasks } = findings;
  const gap = useMemo(
    () => [{ name: student, value: progress.gap, interval: progress.interval, tone: tones[progress.noWorse] }],
    [student, progress],
  );
  const options = useCallback((width: number) => testRates(tasks, width), [tasks]);
  return (
    <>
      {tasks.length > 0 && (
        <div className="columns">
          <Panel title={`Progress, against ${teacher}`}>
            <IntervalPlot
              label="The gap in progress"
              kind="differences"
              estimates={gap}
              range={fractions}
              margin={progress.margin}
            />
            <p className="muted">
              The dashed line is the margin of {scaleOf({ range: fractions }).size(progress.margin)}.
            </p>
          </Panel>
          <Panel title="Tests that pass" actions={tasks.length > tasksPlotted && `The ${tasksPlotted} widest gaps`}>
            <Figure label="The share of each task's tests that pass, which a table below also has" options={options} />
            <Legend
              entries={[
                { name: teacher, colour: colourAt(0), note: 'teacher' },
                { name: student, colour: colourAt(1), note: 'student' },
                { name: 'At the start', colour: 'var(--muted)' },
              ]}
            />
          </Panel>
        </div>
      )}
      <Sections document={render(findings)} />
    </>
  );
}

function testRates(tasks: readonly TaskParity[], width: number): PlotOptions {
  const rows = tasks
    .map(({ task, startTestRate: start, teacher, student }) => ({
      task,
      start,
      teacher: teacher.testRate,
      student: student.testRate,
    }))
    .sort((a, b) => Math.abs(b.teacher - b.student) - Math.abs(a.teacher - a.student))
    .slice(0, tasksPlotted)
    .map((row, y) => ({ ...row, y }));
  const names = rows.map(({ task }) => task);
  return labelledRows(names, width, valueAxis({ range: fractions }), [
    ruleY(rows, { y: 'y', x1: 'teacher', x2: 'student', stroke: 'var(--line-strong)', strokeWidth: 2 }),
    dot(rows, { x: 'teacher', y: 'y', r: 7, fill: colourAt(0) }),
    dot(rows, { x: 'student', y: 'y', r: 4.5, fill: colourAt(1) }),
    dot(rows, { x: 'start', y: 'y', r: 2.5, fill: 'var(--muted)' }),
  ]);
}
