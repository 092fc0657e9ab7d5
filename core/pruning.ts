import { z } from 'zod';

export const pruneRequestSchema = z.strictObject({
  olderThanDays: z.number().min(0).max(36_500).default(30),
  dryRun: z.boolean().default(false).describe('Only say what would go'),
  shrink: z.boolean().default(false).describe("Also give the database's free space back to the disk"),
});
export type PruneRequest = z.input<typeof pruneRequestSchema>;

export const prunedSchema = z
  .object({
    dryRun: z.boolean(),
    snapshots: z.object({
      runs: z.int(),
      bytes: z.int(),
      keptForRetry: z.int().describe('Runs that are old enough, but that their experiment may yet go on from'),
    }),
    workers: z.array(
      z.object({
        name: z.string(),
        images: z.array(z.string()),
        error: z.string().nullable().describe('Why its images were not looked at'),
      }),
    ),
  })
  .meta({ id: 'Pruned' });
export type Pruned = z.infer<typeof prunedSchema>;
