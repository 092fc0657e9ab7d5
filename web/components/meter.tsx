import './meter.css';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';

interface Props {
  label: string;
  /** The amount in words, such as "12 of 40". */
  reading: string;
  /** From 0 to 1; null where there is no limit. */
  share: number | null;
  tone?: Tone;
}

export function Meter({ label, reading, share, tone }: Props): ReactNode {
  return (
    <div className="meter">
      <span className="muted">{label}</span>
      <span>{reading}</span>
      <Bar share={share ?? 0} tone={tone} />
    </div>
  );
}

/** Only a picture of a figure that stands beside it. */
export function Bar({ share, tone = 'accent' }: { share: number; tone?: Tone }): ReactNode {
  return (
    <span className="bar" data-tone={tone}>
      <span style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}
