import type { Routes } from './routes.ts';

export const instructionRoutes: Routes = async () => {};
