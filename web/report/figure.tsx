import './report.css';
import { type ComponentProps, type ReactNode, use } from 'react';
import { Plot } from '../components/plot.tsx';
import { Standalone } from './standalone.ts';

/** A file cannot measure its place, so it has a drawing for each of these, and report.css shows one. */
const widths = { narrow: 340, wide: 520 };

/** A plot that can also be part of a file. */
export function Figure({ label, options }: ComponentProps<typeof Plot>): ReactNode {
  const draw = use(Standalone);
  if (!draw) return <Plot label={label} options={options} />;
  return (
    <div className="plot-place drawn" role="img" aria-label={label}>
      {Object.entries(widths).map(([name, width]) => (
        <div key={name} className={name} aria-hidden>
          {draw({ width, ...options(width) })}
        </div>
      ))}
    </div>
  );
}
