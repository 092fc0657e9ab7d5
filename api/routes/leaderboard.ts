import type { Routes } from './routes.ts';

export const leaderboardRoutes: Routes = async () => {};
