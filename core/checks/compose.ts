import { z } from 'zod';
import { commonFields, commonKeys } from './common.ts';

const kind = z.literal('compose');

export const composeTable = z
  .strictObject({ kind, ...commonKeys, healthy: z.int().min(1).optional(), ready: z.boolean().default(false) })
  .refine((table) => !(table.ready && table.healthy), 'has both "ready" and "healthy"; make them two checks');

export const composeCheck = z.object({
  kind,
  ...commonFields,
  healthy: z.int().optional().describe('How many services other than databases Docker must report as healthy'),
  ready: z.boolean().describe("Whether it is judged by the stack's `ready` path instead of its services' states"),
});
