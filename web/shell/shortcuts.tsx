import { Keyboard } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Facts } from '../components/facts.tsx';
import { sections } from './sections.ts';

const meanings: [keys: string, meaning: string][] = [
  ...sections.map(({ key, title }): [string, string] => [`g ${key}`, `Go to ${title}`]),
  ['j', 'Next row'],
  ['k', 'Previous row'],
  ['/', 'First field'],
  ['?', 'This list'],
];

function moveRow(step: number): void {
  const rows = [...document.querySelectorAll('main tbody tr:has(a), main [data-row]')];
  const row = rows[rows.findIndex((each) => each.contains(document.activeElement)) + step];
  row?.querySelector<HTMLElement>('a, summary')?.focus();
}

/** Listens for the keys, and is the button that lists them. */
export function Shortcuts(): ReactNode {
  const [isListed, setListed] = useState(false);
  useEffect(() => {
    let previous = '';
    const actions: Record<string, () => void> = {
      ...Object.fromEntries(sections.map(({ key, path }) => [`g ${key}`, () => navigate(path)])),
      j: () => moveRow(1),
      k: () => moveRow(-1),
      '/': () => document.querySelector<HTMLElement>('main :is(input, select, textarea)')?.focus(),
      '?': () => setListed(true),
    };
    const listen = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).closest('input, select, textarea, dialog');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actions[`${previous} ${event.key}`] ?? actions[event.key];
      previous = event.key;
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);

  return (
    <>
      <Button kind="quiet" icon={Keyboard} label="Keyboard shortcuts" onClick={() => setListed(true)} />
      {isListed && (
        <Dialog title="Keyboard shortcuts" onClose={() => setListed(false)}>
          <Facts facts={meanings.map(([keys, meaning]) => [meaning, <kbd key={keys}>{keys}</kbd>])} />
        </Dialog>
      )}
    </>
  );
}
