import { type FastifyInstance, fastify } from 'fastify';
import { collectDefaultMetrics, Histogram, Registry } from 'prom-client';
import { messageOf, UnavailableError } from '../../core/errors.ts';
import type { Shared } from '../shared.ts';

export function processMetrics(): Registry {
  const register = new Registry();
  // The default of 10 ms would wake an idle service a hundred times a second.
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  return register;
}

/** By the route's pattern, so that no id becomes a series of its own. */
export function timeRequests(api: FastifyInstance, registry: Registry): void {
  const requests = new Histogram({
    name: 'proctor_http_request_duration_seconds',
    help: "The API's answers",
    labelNames: ['method', 'route', 'status'],
    registers: [registry],
  });
  api.addHook('onResponse', async ({ method, routeOptions }, { statusCode: status, elapsedTime }) => {
    if (routeOptions.url) requests.observe({ method, route: routeOptions.url, status }, elapsedTime / 1000);
  });
}

/** For a worker with no API beside it. It has no token to ask for, and these are only counts. */
export async function serveMetrics({ config, metrics, lifetime }: Shared, port: number): Promise<string> {
  const server = fastify({ forceCloseConnections: true });
  server.get('/metrics', async (_request, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
  lifetime.onStop(() => server.close());
  const url = await server.listen({ host: config.host, port }).catch((error) => {
    throw new UnavailableError(`the metrics cannot be served (${messageOf(error)}); choose another --metrics-port`);
  });
  return `${url}/metrics`;
}
