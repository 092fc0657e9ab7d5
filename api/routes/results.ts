import type { Routes } from './routes.ts';

export const resultRoutes: Routes = async () => {};
