import { z } from 'zod';

export const budgetSchema = z.strictObject({
  turns: z.int().positive().optional().describe('Model replies'),
  tokens: z.int().positive().optional().describe('Input, cached input included, plus output'),
  seconds: z.number().positive().optional().describe('Working time: model calls and commands, and no waiting'),
  usd: z.number().positive().optional().describe("Dollars, at the model's prices"),
});
export type Budget = z.infer<typeof budgetSchema>;
