import { Moon, Sun, SunMoon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../components/button.tsx';

const storageKey = 'proctor.theme';

const themes = {
  system: { icon: SunMoon, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;
type Theme = keyof typeof themes;

export function storedTheme(): Theme {
  const stored = localStorage.getItem(storageKey);
  return stored === 'light' || stored === 'dark' ? stored : 'system';
}

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(storedTheme);
  const { icon, next } = themes[theme];
  const change = (): void => {
    localStorage.setItem(storageKey, next);
    applyTheme(next);
    setTheme(next);
  };
  return <Button kind="quiet" icon={icon} label={`Theme: ${theme}`} onClick={change} />;
}
