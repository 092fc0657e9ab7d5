import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { problemSchema } from './shapes.ts';

const problems = { description: 'A problem', content: { 'application/problem+json': { schema: problemSchema } } };

/** Serves the document at /openapi.json and a reference at /docs, both made from the routes' own schemas. */
export async function describeRoutes(app: FastifyInstance, version: string): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Proctor', version, description: 'Durable benchmark runs for coding agents.' },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: (route) => {
      const response = { ...Object(route.schema?.response), default: problems };
      return jsonSchemaTransform({ ...route, schema: { ...route.schema, response } });
    },
    transformObject: jsonSchemaTransformObject,
  });
  await app.register(swaggerUi, { routePrefix: '/docs', staticCSP: true, theme: { title: 'Proctor API' } });
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}
