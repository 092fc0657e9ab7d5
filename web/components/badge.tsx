import './badge.css';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

interface Props {
  tone?: Tone;
  /** For something that is going on now. */
  live?: boolean;
  title?: string;
  children: ReactNode;
}

/** A state in a word. The colour only repeats what the word says. */
export function Badge({ tone = 'neutral', live, title, children }: Props): ReactNode {
  return (
    <span className={live ? 'badge live' : 'badge'} data-tone={tone} title={title}>
      {children}
    </span>
  );
}
