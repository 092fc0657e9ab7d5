import { z } from 'zod';

/** Later versions add only audio, and older readers refuse their label. */
export const atifVersion = 'ATIF-v1.7';

const extra = z.record(z.string(), z.unknown()).optional();

const metricsSchema = z.strictObject({
  prompt_tokens: z.int().optional().describe('Cached tokens included'),
  completion_tokens: z.int().optional(),
  cached_tokens: z.int().optional(),
  cost_usd: z.number().optional(),
  extra,
});
export type Metrics = z.infer<typeof metricsSchema>;

const resultSchema = z.strictObject({
  source_call_id: z.string().optional(),
  content: z.string().optional(),
  subagent_trajectory_ref: z.array(z.strictObject({ trajectory_id: z.string() })).optional(),
  extra,
});

const toolCallSchema = z.strictObject({
  tool_call_id: z.string(),
  function_name: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  extra,
});

const stepSchema = z.strictObject({
  step_id: z.int().positive(),
  timestamp: z.iso.datetime(),
  source: z.enum(['system', 'user', 'agent']),
  message: z.string(),
  model_name: z.string().optional(),
  reasoning_effort: z.string().optional(),
  reasoning_content: z.string().optional(),
  tool_calls: z.array(toolCallSchema).optional(),
  observation: z.strictObject({ results: z.array(resultSchema) }).optional(),
  metrics: metricsSchema.optional(),
  llm_call_count: z.int().optional(),
  is_copied_context: z.literal(true).optional(),
  extra,
});
export type TrajectoryStep = z.infer<typeof stepSchema>;

/** The part of Harbor's Agent Trajectory Interchange Format that Proctor writes. `atif/` makes one from a run. */
export const trajectorySchema = z
  .strictObject({
    schema_version: z.literal(atifVersion),
    session_id: z.string().describe("The run's id"),
    trajectory_id: z.string(),
    agent: z.strictObject({
      name: z.string(),
      version: z.string(),
      model_name: z.string().optional(),
      tool_definitions: z.array(z.record(z.string(), z.unknown())).optional(),
    }),
    steps: z.array(stepSchema).min(1),
    notes: z.string().optional(),
    final_metrics: z.strictObject({
      total_prompt_tokens: z.int().optional(),
      total_completion_tokens: z.int().optional(),
      total_cached_tokens: z.int().optional(),
      total_cost_usd: z.number().optional(),
      total_steps: z.int(),
    }),
    get subagent_trajectories() {
      return z.array(trajectorySchema).optional();
    },
    extra,
  })
  .meta({ id: 'Trajectory' });
export type Trajectory = z.infer<typeof trajectorySchema>;
