import { type ReactNode, useMemo } from 'react';
import { render } from '../../../core/studies/memory/render.ts';
import type { MemoryFindings } from '../../../core/studies/memory/shapes.ts';
import { Disclosure } from '../../components/disclosure.tsx';
import { Output } from '../../components/output.tsx';
import { Panel } from '../../components/page.tsx';
import { fractions } from '../axes.ts';
import { Sections } from '../blocks.tsx';
import { IntervalPlot } from '../interval-plot.tsx';

/** A re-proposal is a rejected idea that came back, so fewer are better. */
const tones = { lower: 'good', higher: 'bad', inconclusive: 'neutral' } as const;

export function Memory({ findings }: { findings: MemoryFindings }): ReactNode {
  const { arms, comparisons, tasks } = findings;
  const rates = useMemo(() => arms.map(({ name, reproposalRate }) => ({ name, value: reproposalRate })), [arms]);
  const differences = useMemo(
    () =>
      comparisons.map(({ arm, difference, interval, verdict }) => ({
        name: arm,
        value: difference,
        interval,
        tone: tones[verdict],
      })),
    [comparisons],
  );
  const told = tasks.filter((task) => task.arms.some(({ delivered }) => delivered.some(Boolean)));
  return (
    <>
      <div className="columns">
        <Panel title="Runs that revived a rejected idea">
          <IntervalPlot label="Rates of re-proposal" kind="values" estimates={rates} range={fractions} />
        </Panel>
        {comparisons[0] && (
          <Panel title={`Re-proposal, against ${comparisons[0].baseline}`} actions="Lower is better">
            <IntervalPlot
              label="Differences in re-proposal"
              kind="differences"
              estimates={differences}
              range={fractions}
            />
          </Panel>
        )}
      </div>
      <Sections document={render(findings)} />
      {told.length > 0 && (
        <Panel title="What each arm was told" flush>
          {told.map(({ task, arms }) => (
            <Disclosure key={task} asRow eager summary={<span className="clipped">{task}</span>}>
              <div className="columns arms">
                {arms.map(({ name, delivered }) => (
                  <div key={name} className="stack tight">
                    <h3>{name}</h3>
                    {delivered.some(Boolean) ? (
                      delivered.map((text) => <Output key={text} text={text} />)
                    ) : (
                      <p className="muted">Nothing.</p>
                    )}
                  </div>
                ))}
              </div>
            </Disclosure>
          ))}
        </Panel>
      )}
    </>
  );
}
