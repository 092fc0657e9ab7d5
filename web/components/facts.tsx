import './facts.css';
import type { ReactNode } from 'react';

export type Fact = readonly [name: string, value: ReactNode];

/** Names and values. Those without a value are left out. With `across`, they are headline figures in a line. */
export function Facts({ facts, across }: { facts: readonly Fact[]; across?: boolean }): ReactNode {
  return (
    <dl className={across ? 'figures' : 'facts'}>
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
