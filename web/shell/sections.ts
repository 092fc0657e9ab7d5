import {
  CalendarClock,
  FlaskConical,
  GitCompareArrows,
  Import,
  type LucideIcon,
  Play,
  Plug,
  Stethoscope,
  Trophy,
} from 'lucide-react';

export interface Section {
  title: string;
  path: string;
  icon: LucideIcon;
  /** Pressed after `g`. */
  key: string;
}

export const sections: Section[] = [
  { title: 'Runs', path: '/runs', icon: Play, key: 'r' },
  { title: 'Experiments', path: '/experiments', icon: FlaskConical, key: 'e' },
  { title: 'Leaderboard', path: '/leaderboard', icon: Trophy, key: 'l' },
  { title: 'Compare', path: '/compare', icon: GitCompareArrows, key: 'c' },
  { title: 'Schedules', path: '/schedules', icon: CalendarClock, key: 's' },
  { title: 'Providers', path: '/providers', icon: Plug, key: 'p' },
  { title: 'Preflight', path: '/preflight', icon: Stethoscope, key: 'f' },
  { title: 'Import', path: '/import', icon: Import, key: 'i' },
];
