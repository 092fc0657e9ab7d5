import { z } from 'zod';
import { type CheckRecord, checkStatusSchema } from './check.ts';

const standingSchema = z.object({ status: checkStatusSchema, earned: z.number(), weight: z.number() });

export const checkChangeSchema = z.object({
  id: z.string(),
  before: standingSchema.nullable().describe('Null for a check that the task has gained'),
  after: standingSchema.nullable().describe('Null for one that it has lost'),
});
export type CheckChange = z.infer<typeof checkChangeSchema>;

export function changesBetween(earlier: readonly CheckRecord[], later: readonly CheckRecord[]): CheckChange[] {
  const standing = (records: readonly CheckRecord[], id: string): CheckChange['before'] =>
    standingSchema.nullable().parse(records.find((record) => record.id === id) ?? null);
  return [...new Set([...later, ...earlier].map(({ id }) => id))]
    .map((id) => ({ id, before: standing(earlier, id), after: standing(later, id) }))
    .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
}
