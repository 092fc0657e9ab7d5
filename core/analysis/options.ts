import { z } from 'zod';

export const testNameSchema = z.enum(['acrossTasks', 'withinTasks']);
export type TestName = z.infer<typeof testNameSchema>;

export const alternativeSchema = z.enum(['two-sided', 'higher', 'lower']);
export type Alternative = z.infer<typeof alternativeSchema>;

export const failOnSchema = z
  .enum(['lower', 'not-proven'])
  .describe('Fail if an arm is shown to be lower; or unless every arm is shown to be higher, or no worse');
export type FailOn = z.infer<typeof failOnSchema>;

/** What a user may choose about an analysis, in an experiment's file or when asking for a report. */
export const analysisOptionsSchema = z.strictObject({
  level: z.number().min(0.5).max(0.9999).optional().describe('Of intervals and tests; 0.95 by default'),
  alternative: alternativeSchema.optional().describe('The direction that is tested; two-sided by default'),
  decideBy: testNameSchema.optional().describe('By default acrossTasks from ten tasks on, and else withinTasks'),
  margin: z.number().positive().optional().describe('How much lower than the baseline would still be acceptable'),
  minEffect: z
    .number()
    .positive()
    .optional()
    .describe('The smallest difference worth detecting; by default a tenth of the range'),
  k: z.int().positive().optional().describe('For pass@k and pass^k; by default the fewest repeats of any task'),
});
export type AnalysisOptions = z.infer<typeof analysisOptionsSchema>;

export interface Analysis extends AnalysisOptions {
  id: string | null;
  name: string;
  metric: string;
  /** The first is the baseline. */
  arms: readonly string[];
  /** The least and the most that the metric can be, where that is known. */
  range: readonly [number, number] | null;
  seed?: number;
  /** False while runs are still to come, and for an experiment that was cancelled. */
  complete?: boolean;
  /** One, and one more for each time that the experiment was extended. */
  looks?: number;
  /** Judges the tasks in the order in which they first appear, by a method that allows a look after each. */
  earlyStopping?: boolean;
  /** Adds a percentile bootstrap's interval to each comparison. */
  bootstrap?: boolean;
  failOn?: FailOn;
  /** What the caller knows that the reader should. */
  warnings?: readonly string[];
}
