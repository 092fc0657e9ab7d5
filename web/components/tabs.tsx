import './tabs.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

export interface Tab {
  title: string;
  href: string;
  isCurrent: boolean;
  /** Such as a count. */
  note?: ReactNode;
}

/** Each tab is a view with an address, so they are links. */
export function Tabs({ label, tabs }: { label: string; tabs: readonly Tab[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ title, href, isCurrent, note }) => (
        <Link key={title} href={href} aria-current={isCurrent ? 'page' : undefined}>
          {title}
          {note !== undefined && <small>{note}</small>}
        </Link>
      ))}
    </nav>
  );
}
