import './empty-state.css';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  /** How something gets here. */
  children?: ReactNode;
  /** The same from a terminal. */
  command?: string;
  action?: ReactNode;
}

export function EmptyState({ title, children, command, action }: Props): ReactNode {
  return (
    <div className="empty-state">
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {command && <code>{command}</code>}
      {action}
    </div>
  );
}
