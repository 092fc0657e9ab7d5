import type { ReactNode } from 'react';
import { namedMetrics } from '../../core/analysis/metrics.ts';
import { alternativeSchema } from '../../core/analysis/options.ts';
import type { Design } from '../../core/experiments/design.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import { level } from '../../core/render/figures.ts';
import { type Address, useAddress } from '../address.ts';
import { Filters, type Option, SelectField } from '../components/fields.tsx';

export const levelOptions = [0.8, 0.9, 0.95, 0.99].map((value): Option => [`${value}`, `${level(value)}`]);

const keys = ['metric', 'level', 'alternative', 'margin', 'minEffect', 'k', 'failOn'] satisfies (keyof Reading)[];

/** As the address has it, in text. It goes on in a query, and the service refuses what is wrong. */
export function readingIn(params: Address['params']): Reading {
  return Object.fromEntries(keys.flatMap((key) => (params[key] ? [[key, params[key]]] : [])));
}

/** Other ways to read the same runs. The report warns of any that the experiment did not plan. */
export function ReadingFields({ design }: { design: Design }): ReactNode {
  const address = useAddress();
  const field = (label: string, key: keyof Reading, planned: string, options: readonly Option[]): ReactNode => (
    <SelectField
      label={label}
      options={options}
      value={address.params[key] ?? planned}
      onChange={(value) => address.set({ [key]: value === planned ? null : value })}
    />
  );
  const { metric = 'score', level = 0.95, alternative = 'two-sided' } = design;
  return (
    <Filters>
      {field('Metric', 'metric', metric, [metric, ...namedMetrics])}
      {field('Level', 'level', `${level}`, [`${level}`, ...levelOptions])}
      {field('Test', 'alternative', alternative, alternativeSchema.options)}
    </Filters>
  );
}
