import type { Routes } from './routes.ts';

export const scheduleRoutes: Routes = async () => {};
