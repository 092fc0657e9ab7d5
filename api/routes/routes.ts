import type { FastifyPluginAsyncZod } from 'fastify-type-provider-zod';
import { z } from 'zod';
import type { Services } from '../services.ts';

export type Routes = FastifyPluginAsyncZod<{ services: Services }>;

export const runParams = z.object({ id: z.string() });
