import type { PlotOptions } from '@observablehq/plot';
import { createContext, type ReactNode } from 'react';

/** Set in a report that is a file, which has no script to draw, fold or link with. It gives how to draw there. */
export const Standalone = createContext<((options: PlotOptions) => ReactNode) | null>(null);
