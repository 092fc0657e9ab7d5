import type { Routes } from './routes.ts';

export const experimentRoutes: Routes = async () => {};
