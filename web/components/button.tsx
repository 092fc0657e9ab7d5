import './button.css';
import { type LucideIcon, Pause, Play } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';

interface Look {
  kind?: 'plain' | 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** Its name and tooltip, where its content is only an icon or says too little. */
  label?: string;
  children?: ReactNode;
}

/** While `busy` it ignores presses but, unlike a disabled button, keeps the keyboard's focus. */
export function Button(props: Look & ComponentProps<'button'> & { busy?: boolean }): ReactNode {
  const { kind = 'plain', icon: Icon, label, busy, children, onClick, ...rest } = props;
  return (
    <button
      type="button"
      className={`button ${kind}`}
      aria-label={label}
      title={label}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** A link to a view, which looks like a button. */
export function LinkButton({ kind = 'plain', icon: Icon, label, href, children }: Look & { href: string }): ReactNode {
  return (
    <Link href={href} className={`button ${kind}`} aria-label={label} title={label}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

interface PauseProps {
  isPaused: boolean;
  busy: boolean;
  send(verb: 'pause' | 'resume'): void;
}

/** One button for both, so that the keyboard's focus stays on it. */
export function PauseButton({ isPaused, busy, send }: PauseProps): ReactNode {
  return (
    <Button
      kind={isPaused ? 'primary' : 'plain'}
      icon={isPaused ? Play : Pause}
      busy={busy}
      onClick={() => send(isPaused ? 'resume' : 'pause')}
    >
      {isPaused ? 'Resume' : 'Pause'}
    </Button>
  );
}
