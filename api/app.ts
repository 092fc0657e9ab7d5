import { type FastifyBaseLogger, type FastifyInstance, fastify } from 'fastify';
import { z } from 'zod';
import { InputError, messageOf } from '../core/errors.ts';
import { limits } from '../core/limits.ts';
import { parseInput } from '../core/parse.ts';
import { serveDashboard } from './dashboard.ts';
import { describeRoutes } from './openapi.ts';
import { handleError, sendProblem } from './problems.ts';
import { requireToken } from './require-token.ts';
import { agentRoutes } from './routes/agents.ts';
import { comparisonRoutes } from './routes/comparisons.ts';
import { eventRoutes } from './routes/events.ts';
import { experimentControlRoutes } from './routes/experiment-control.ts';
import { experimentRoutes } from './routes/experiments.ts';
import { instructionRoutes } from './routes/instructions.ts';
import { leaderboardRoutes } from './routes/leaderboard.ts';
import { metricsRoutes } from './routes/metrics.ts';
import { providerRoutes } from './routes/providers.ts';
import { resultRoutes } from './routes/results.ts';
import { runControlRoutes } from './routes/run-control.ts';
import { runFormatRoutes } from './routes/run-formats.ts';
import { runOutputRoutes } from './routes/run-outputs.ts';
import { runRoutes } from './routes/runs.ts';
import { scheduleRoutes } from './routes/schedules.ts';
import { scoreByTurnRoutes } from './routes/score-by-turn.ts';
import { serviceRoutes } from './routes/service.ts';
import { taskRoutes } from './routes/tasks.ts';
import { tokenRoutes } from './routes/tokens.ts';
import { workspaceRoutes } from './routes/workspace.ts';
import type { Services } from './services.ts';

export async function createApi(services: Services, token: string, log: FastifyBaseLogger): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: log.child({}, { level: 'warn' }),
    bodyLimit: limits.requestBytes,
    routerOptions: { maxParamLength: 1024 },
    // Event streams never end by themselves.
    forceCloseConnections: true,
    frameworkErrors: handleError,
  });
  readBodiesWithZod(app);
  app.setErrorHandler(handleError);
  app.addHook('onRequest', async (_request, reply) => void reply.header('x-content-type-options', 'nosniff'));

  const sendView = await serveDashboard(app, services.dashboardFolder);
  app.setNotFoundHandler(
    (request, reply) =>
      sendView(request, reply) ??
      sendProblem(reply, 404, `there is no route ${request.method} ${request.url}; see /docs`),
  );
  await describeRoutes(app, services.version);
  const health = {
    tags: ['service'],
    summary: 'Answer if the API is up',
    response: { 200: z.object({ ok: z.boolean() }) },
  };
  app.get('/healthz', { schema: { ...health, security: [] } }, () => ({ ok: true }));
  await app.register(async (root) => {
    requireToken(root, services.db, token);
    await root.register(metricsRoutes, { services });
  });
  await app.register(
    async (v1) => {
      requireToken(v1, services.db, token);
      for (const routes of [
        runRoutes,
        runOutputRoutes,
        workspaceRoutes,
        eventRoutes,
        runControlRoutes,
        scoreByTurnRoutes,
        runFormatRoutes,
        experimentRoutes,
        experimentControlRoutes,
        scheduleRoutes,
        comparisonRoutes,
        leaderboardRoutes,
        resultRoutes,
        taskRoutes,
        agentRoutes,
        instructionRoutes,
        providerRoutes,
        tokenRoutes,
        serviceRoutes,
      ]) {
        await v1.register(routes, { services });
      }
    },
    { prefix: '/v1' },
  );
  return app;
}

/** A body is JSON whatever its stated type, and none counts as `{}`, so that the plainest curl works. */
function readBodiesWithZod(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_request: unknown, body: Buffer) => {
    try {
      return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body) || '{}');
    } catch (error) {
      // The parser's own message may quote the body, which may hold a key.
      throw new InputError(`the request's body is not JSON in UTF-8${/ at position \d+/.exec(messageOf(error)) ?? ''}`);
    }
  });
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart }) => (value) => {
    try {
      return { value: parseInput(schema, value ?? {}, `request ${httpPart}`) };
    } catch (error) {
      return { error: error as InputError };
    }
  });
  app.setSerializerCompiler(() => JSON.stringify);
}
