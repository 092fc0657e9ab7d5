import './page.css';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { safeText } from '../text/safe-text.ts';

interface Props {
  title: string;
  /** The list that it belongs to. */
  parent?: { title: string; href: string };
  /** Beside the title, such as a state. */
  badges?: ReactNode;
  /** A line under it. */
  summary?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** The frame of every view. */
export function Page({ title, parent, badges, summary, actions, children }: Props): ReactNode {
  useEffect(() => {
    document.title = `${safeText(title)} · Proctor`;
  }, [title]);
  return (
    <div className="page">
      <header>
        <div className="page-title row">
          {parent && (
            <Link href={parent.href} className="page-parent">
              {parent.title}
            </Link>
          )}
          <h1>{title}</h1>
          {badges}
        </div>
        {actions && <div className="row">{actions}</div>}
        {summary && <div className="page-summary">{summary}</div>}
      </header>
      {children}
    </div>
  );
}

interface PanelProps {
  title: string;
  /** At the right of its title. */
  actions?: ReactNode;
  /** For content that reaches its edges, such as a table. */
  flush?: boolean;
  children: ReactNode;
}

/** A titled part of a page. */
export function Panel({ title, actions, flush, children }: PanelProps): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions && <div className="row muted">{actions}</div>}
      </header>
      {flush ? children : <div className="panel-body stack">{children}</div>}
    </section>
  );
}
