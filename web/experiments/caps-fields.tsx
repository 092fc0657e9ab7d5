import type { ReactNode } from 'react';
import type { Caps } from '../../core/experiments/spec.ts';
import { type Cap, capNames } from '../../core/experiments/status.ts';
import { TextField } from '../components/fields.tsx';
import { numberIn } from '../form-values.ts';

export type CapsDraft = Partial<Record<Cap, string>>;

const labels: Record<Cap, string> = { usd: 'Cap in dollars', tokens: 'Cap in tokens', wallSeconds: 'Cap in seconds' };

export function capsOf(draft: CapsDraft): Caps {
  return Object.fromEntries(capNames.flatMap((cap) => (draft[cap] ? [[cap, numberIn(draft[cap])]] : [])));
}

interface Props {
  value: CapsDraft;
  onChange(value: CapsDraft): void;
  /** Those that an empty field leaves as they are. */
  present?: Caps;
}

export function CapsFields({ value, onChange, present }: Props): ReactNode {
  return capNames.map((cap) => (
    <TextField
      key={cap}
      label={labels[cap]}
      type="number"
      min={0}
      step="any"
      placeholder={`${present?.[cap] ?? 'None'}`}
      value={value[cap] ?? ''}
      onChange={(text) => onChange({ ...value, [cap]: text })}
    />
  ));
}
