import type { z } from 'zod';
import { metricSchema } from '../analysis/metrics.ts';
import { analysisOptionsSchema, failOnSchema } from '../analysis/options.ts';

/** How an experiment is read. Its file sets these, and a request for its report may set them otherwise. */
export const readingSchema = analysisOptionsSchema.omit({ decideBy: true }).extend({
  metric: metricSchema.optional(),
  failOn: failOnSchema.optional(),
});
export type Reading = z.infer<typeof readingSchema>;
