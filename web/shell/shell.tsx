import './shell.css';
import { LogOut } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { Button } from '../components/button.tsx';
import { queryClient } from '../service/query-client.ts';
import { signOut } from '../service/session.ts';
import { CrashGuard } from './crash-guard.tsx';
import logo from './logo.svg';
import { OutageBanner } from './outage-banner.tsx';
import { sections } from './sections.ts';
import { Shortcuts } from './shortcuts.tsx';
import { ThemeButton } from './theme.tsx';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  // The link that led here is gone with its view, and the keyboard would have to start over from the top.
  useEffect(() => {
    if (path && document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [path]);
  // A link opens another view at its top. Back is left to the browser, which returns to where the reader was.
  useEffect(() => {
    const { pathname } = location;
    const toTop = (): unknown => location.pathname !== pathname && scrollTo(0, 0);
    addEventListener('pushState', toTop);
    return () => removeEventListener('pushState', toTop);
  });

  const leave = (): void => {
    signOut('signed-out');
    queryClient.clear();
  };
  return (
    <div className="shell">
      <header className="sidebar">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Link href="/runs" className="brand">
          <img src={logo} alt="" width={20} height={20} />
          Proctor
        </Link>
        <nav aria-label="Sections">
          {sections.map(({ title, path: href, icon: Icon }) => (
            <Link key={href} href={href} aria-current={path.startsWith(href) ? 'page' : undefined}>
              <Icon />
              {title}
            </Link>
          ))}
        </nav>
        <div className="sidebar-tools">
          <ThemeButton />
          <Shortcuts />
          <Button kind="quiet" icon={LogOut} label="Sign out" onClick={leave} />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <OutageBanner />
        <CrashGuard path={path}>{children}</CrashGuard>
      </main>
    </div>
  );
}
