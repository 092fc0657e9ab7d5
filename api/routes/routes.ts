import type { FastifyReply } from 'fastify';
import type { FastifyPluginAsyncZod } from 'fastify-type-provider-zod';
import { z } from 'zod';
import type { Services } from '../services.ts';

export type Routes = FastifyPluginAsyncZod<{ services: Services }>;

export const runParams = z.object({ id: z.string() });

export const experimentParams = z.object({
  id: z.string().describe('Or a name, for the newest experiment that has it'),
});

export const idempotencyHeaders = z.looseObject({
  'idempotency-key': z.string().min(1).max(255).optional().describe('The same key and request are carried out once'),
});

/** Aborts when the client hangs up, so that no paid call goes on for nobody. */
export function untilClientLeaves(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  reply.raw.once('close', () => controller.abort());
  return controller.signal;
}
