import type { Routes } from './routes.ts';

export const exportRoutes: Routes = async () => {};
