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
    transformObject: (document) => withoutUnusedSchemas(jsonSchemaTransformObject(document)),
  });
  await app.register(swaggerUi, { routePrefix: '/docs', staticCSP: true, theme: { title: 'Proctor API' } });
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}

/** Every named schema comes in two forms, for requests and for answers, and few are both. */
function withoutUnusedSchemas<Document extends object>(document: Document): Document {
  const { paths, components } = document as { paths: object; components: { schemas: Record<string, object> } };
  const namesIn = (part?: object): string[] => JSON.stringify(part).match(/(?<="#\/components\/schemas\/)\w+/g) ?? [];
  const used = new Set(namesIn(paths));
  for (const name of used) for (const next of namesIn(components.schemas[name])) used.add(next);
  const schemas = Object.fromEntries([...used].sort().map((name) => [name, components.schemas[name]]));
  return { ...document, components: { ...components, schemas } };
}
