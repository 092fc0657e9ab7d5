import { z } from 'zod';

export const tokenNameSchema = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, { error: 'must be up to 64 letters, digits, dots, dashes and underscores' });

export const readTokenSchema = z
  .object({ name: z.string(), createdAt: z.iso.datetime() })
  .meta({ id: 'ReadToken', description: 'A token that can read everything, and change or spend nothing' });
export type ReadToken = z.infer<typeof readTokenSchema>;

export const newReadTokenSchema = z.object({
  ...readTokenSchema.shape,
  token: z.string().describe('Shown this once'),
});
export type NewReadToken = z.infer<typeof newReadTokenSchema>;
