import type { ReactNode } from 'react';
import { type Budget, isNearlySpent, type Spend, type Unit } from '../../core/budget.ts';
import { limits } from '../../core/limits.ts';
import { dollars, type Figure, seconds, whole } from '../../core/render/figures.ts';
import { Meter } from '../components/meter.tsx';

export const units: [unit: Unit, label: string, figure: Figure][] = [
  ['turns', 'Turns', whole],
  ['tokens', 'Tokens', whole],
  ['seconds', 'Working time', seconds],
  ['usd', 'Cost', dollars],
];

/** With `isUnpriced`, dollars that no limit counts are unknown and not zero. */
export function BudgetMeters({
  budget,
  spent,
  isUnpriced,
}: {
  budget: Budget;
  spent: Spend;
  isUnpriced: boolean;
}): ReactNode {
  return units.map(([unit, label, figure]) => {
    const [used, limit] = [spent[unit], budget[unit]];
    if (limit === undefined) {
      const bound = unit === 'turns' ? `at most ${limits.sessionTurns} a session` : 'no limit';
      const reading = unit === 'usd' && isUnpriced ? 'unknown' : `${figure(used)}, ${bound}`;
      return <Meter key={unit} label={label} reading={reading} share={null} />;
    }
    const tone = isNearlySpent({ unit, used, limit }) ? 'warn' : 'accent';
    return (
      <Meter
        key={unit}
        label={label}
        reading={`${figure(used)} of ${figure(limit)}`}
        share={used / limit}
        tone={tone}
      />
    );
  });
}
