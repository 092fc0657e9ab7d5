import { dot, lineY, type PlotOptions, ruleY } from '@observablehq/plot';
import { type ReactNode, useCallback, useMemo } from 'react';
import { groupBy } from '../../../core/group-by.ts';
import { count, percent } from '../../../core/render/figures.ts';
import { render } from '../../../core/studies/support/render.ts';
import type { Checkpoint, Row, SupportFindings } from '../../../core/studies/support/shapes.ts';
import { Badge } from '../../components/badge.tsx';
import { colourAt, Legend } from '../../components/legend.tsx';
import { Panel } from '../../components/page.tsx';
import type { Column } from '../../components/table.tsx';
import { fractions, labelledRows, valueAxis } from '../axes.ts';
import { Sections } from '../blocks.tsx';
import { Figure } from '../figure.tsx';
import { LongTable } from '../long-table.tsx';

type Named = Checkpoint & { name: string };

const tones = { gained: 'good', lost: 'bad', sharpened: 'accent' } as const;

export function Support({ findings }: { findings: SupportFindings }): ReactNode {
  const checkpoints = useMemo(
    () =>
      findings.checkpoints.map((checkpoint): Named => {
        const { arm, round } = checkpoint;
        const hasRounds = findings.checkpoints.some((other) => other.arm === arm && other.round > 0);
        return { ...checkpoint, name: hasRounds ? `${arm}, round ${round}` : arm };
      }),
    [findings],
  );
  return (
    <>
      {checkpoints.some(({ tasks }) => tasks > 0) && (
        <>
          <div className="columns">
            <PassAtK checkpoints={checkpoints} />
            <Gains checkpoints={checkpoints} />
          </div>
          <EachTask checkpoints={checkpoints} rows={findings.rows} />
        </>
      )}
      <Sections document={render(findings)} />
    </>
  );
}

/** Training that only sharpens raises a curve's left end, and leaves its right end where the baseline's is. */
function PassAtK({ checkpoints }: { checkpoints: readonly Named[] }): ReactNode {
  const curves = useMemo(() => {
    const measured = checkpoints.filter(({ tasks }) => tasks > 0);
    return measured
      .filter((each) => each === checkpoints[0] || each === measured.findLast(({ arm }) => arm === each.arm))
      .map(({ name, passAtK, inSupport, tasks }, index) => ({
        name,
        passAtK,
        colour: colourAt(index),
        note: `(${inSupport} of ${count(tasks, 'task')} in support)`,
      }));
  }, [checkpoints]);
  const options = useCallback((): PlotOptions => {
    const points = curves.flatMap(({ name, passAtK, colour }) =>
      Object.entries(passAtK).map(([k, rate]) => ({
        name,
        colour,
        k: Number(k),
        rate,
        title: `${name}: pass@${k} is ${percent(rate)}`,
      })),
    );
    return {
      height: 230,
      marginTop: 12,
      marginBottom: 36,
      x: { type: 'point', padding: 0.2, label: 'Candidates (k)' },
      y: { ...valueAxis({ range: fractions }), insetBottom: 8, grid: true },
      color: { type: 'identity' },
      marks: [
        lineY(points, { x: 'k', y: 'rate', z: 'name', stroke: 'colour', strokeWidth: 2 }),
        dot(points, { x: 'k', y: 'rate', r: 3.5, fill: 'colour', title: 'title' }),
      ],
    };
  }, [curves]);
  return (
    <Panel title="pass@k" actions="Of each arm's latest model">
      <Figure label="pass@k by k, which a table below also has" options={options} />
      <Legend entries={curves} />
    </Panel>
  );
}

function Gains({ checkpoints }: { checkpoints: readonly Named[] }): ReactNode {
  const rows = useMemo(
    () =>
      checkpoints
        .flatMap(({ name, change }) => (change ? { name, ...change } : []))
        .map(({ name, labels, byNoise, randomReward }, y) => ({
          name,
          y,
          gained: labels.gained,
          noise: byNoise.gained,
          control: randomReward?.gained,
        })),
    [checkpoints],
  );
  const options = useCallback(
    (width: number): PlotOptions => {
      const most = Math.ceil(
        Math.max(1, ...rows.flatMap(({ gained, noise, control = 0 }) => [gained, noise, control])),
      );
      const names = rows.map(({ name }) => name);
      const x = { domain: [0, most], ticks: Math.min(most, 5), tickFormat: 'd', label: 'Tasks' };
      return labelledRows(names, width, x, [
        ruleY(rows, { y: 'y', x1: 'noise', x2: 'gained', stroke: 'var(--line-strong)', strokeWidth: 2 }),
        dot(rows, { x: 'gained', y: 'y', r: 7, fill: 'var(--good)' }),
        dot(rows, { x: 'control', y: 'y', r: 4.5, fill: 'var(--warn)' }),
        dot(rows, { x: 'noise', y: 'y', r: 2.5, fill: 'var(--text)' }),
      ]);
    },
    [rows],
  );
  const hasControl = rows.some(({ control }) => control !== undefined);
  return (
    rows.length > 0 && (
      <Panel title={`Tasks gained over ${checkpoints[0]?.name}`}>
        <Figure label="Each model's gains beside those of chance, which a table below also has" options={options} />
        <Legend
          entries={[
            { name: 'Gained', colour: 'var(--good)' },
            ...(hasControl ? [{ name: 'With a random reward', colour: 'var(--warn)' }] : []),
            { name: 'Expected from noise', colour: 'var(--text)' },
          ]}
        />
      </Panel>
    )
  );
}

function EachTask({ checkpoints, rows }: { checkpoints: readonly Named[]; rows: readonly Row[] }): ReactNode {
  type Task = [name: string, rows: Row[]];
  const ofEach = checkpoints.map(
    ({ name, arm, round }): Column<Task> => ({
      title: name,
      cell: ([, own]) => {
        const row = own.find((each) => each.arm === arm && each.round === round);
        if (!row?.n) return null;
        const { c, n, inSupport, label } = row;
        return (
          <>
            <span className={inSupport ? undefined : 'muted'}>{`${c} of ${n}`}</span>{' '}
            {label && label !== 'unchanged' && <Badge tone={tones[label]}>{label}</Badge>}
          </>
        );
      },
    }),
  );
  return (
    <Panel title="Candidates that solve each task" flush>
      <div className="blocks">
        <LongTable
          label="Solving candidates by task"
          columns={[{ title: 'Task', cell: ([name]) => name }, ...ofEach]}
          rows={[...groupBy(rows, ({ task }) => task)]}
        />
      </div>
    </Panel>
  );
}
