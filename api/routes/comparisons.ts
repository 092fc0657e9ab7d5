import type { Routes } from './routes.ts';

export const comparisonRoutes: Routes = async () => {};
