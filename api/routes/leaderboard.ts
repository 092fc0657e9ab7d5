import { buildLeaderboard } from '../../core/leaderboard/build.ts';
import { leaderboardQuerySchema, leaderboardSchema } from '../../core/leaderboard/shapes.ts';
import type { Routes } from './routes.ts';

export const leaderboardRoutes: Routes = async (app, { services }) => {
  app.get(
    '/leaderboard',
    {
      schema: {
        tags: ['comparisons'],
        summary: 'Rank set-ups over the tasks that they share, and on each task',
        querystring: leaderboardQuerySchema,
        response: { 200: leaderboardSchema },
      },
    },
    async ({ query }) => {
      const filter = { tasks: query.task, setups: query.setup, experiments: query.experiment };
      const { runs, attemptOf } = await services.runSets.pool(filter);
      return buildLeaderboard(runs, attemptOf, query);
    },
  );
};
