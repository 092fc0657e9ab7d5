import { z } from 'zod';
import { designPower } from '../analysis/design.ts';
import { rangeOf } from '../analysis/metrics.ts';
import { backendNameSchema } from '../run.ts';
import { type Blueprint, type Design, designSchema, designWarnings } from './design.ts';
import { runsPerTask } from './rounds.ts';

export const previewSchema = z
  .object({
    name: z.string(),
    planned: z.int().describe('Tasks × arms × repeats, with each round of an arm'),
    design: designSchema,
    backends: z.array(backendNameSchema).describe('The sandboxes that its runs would have'),
    decidedBy: z.string().describe('The test that would decide'),
    detectable: z
      .number()
      .nullable()
      .describe('The smallest difference that it has 80% power for; null if none, or for a metric with no range'),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'ExperimentPreview' });
export type Preview = z.infer<typeof previewSchema>;

/** What an experiment would do, and what it could tell. */
export function previewOf(name: string, design: Design, blueprints: readonly Blueprint[]): Preview {
  const { repeats, metric = 'score' } = design;
  const [tasks, arms] = [design.tasks.length, design.arms.length];
  const options = { ...design, arms: design.arms.map((arm) => arm.name), range: rangeOf(metric) };
  const { decidedBy, detectable, warnings } = designPower({ tasks, repeats, arms }, options);
  return {
    name,
    planned: tasks * runsPerTask(design.arms) * repeats,
    design,
    backends: [...new Set(blueprints.map(({ definition }) => definition.provenance.backend))],
    decidedBy,
    detectable,
    warnings: [...warnings, ...designWarnings(design)],
  };
}
