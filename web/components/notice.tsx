import './notice.css';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';

interface Props {
  tone?: Tone;
  /** `alert` for what has just happened, and must be read out. */
  role?: 'alert' | 'status';
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'neutral', role, title, action, children }: Props): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={role}>
      <p className="with-breaks">
        {title && <strong>{title} </strong>}
        {children}
      </p>
      {action}
    </div>
  );
}
