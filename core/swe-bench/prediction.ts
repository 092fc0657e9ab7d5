import { z } from 'zod';
import { agentName, splitAgent } from '../agents/spec.ts';
import { InputError } from '../errors.ts';
import { parseInput, quote } from '../parse.ts';
import type { RunSpec } from '../run-spec.ts';
import type { Row } from './rows.ts';

export const predictionSchema = z
  .object({
    instance_id: z.string().describe("The task's name"),
    model_name_or_path: z.string().describe("The run's model, or its agent if it has none"),
    model_patch: z.string().describe('Empty if nothing was changed'),
  })
  .meta({ id: 'Prediction' });
export type Prediction = z.infer<typeof predictionSchema>;

/** A misspelt `model_patch` must not read as a file of empty patches, so only its value is optional. */
const rowSchema = z.object({
  instance_id: z.string().min(1),
  model_name_or_path: z
    .string()
    .nullish()
    .transform((name) => name?.replace(/\s+/g, ' ').trim() || 'unnamed'),
  model_patch: z
    .string()
    .nullable()
    .transform((patch) => patch ?? ''),
});

/** By instance id. SWE-bench keeps the last of two for one id, which would hide an attempt. */
export function parsePredictions(rows: readonly Row[]): Map<string, Prediction> {
  const predictions = new Map<string, Prediction>();
  for (const { value, source } of rows) {
    const prediction = parseInput(rowSchema, value, source);
    const { instance_id: id } = prediction;
    if (predictions.has(id)) throw new InputError(`${source}: this is a second prediction for ${quote(id)}; keep one`);
    predictions.set(id, prediction);
  }
  return predictions;
}

export function modelNameOf({ agent, model }: RunSpec): string {
  const { kind, name } = splitAgent(agent);
  return model ?? (kind === 'prediction' ? name : agentName(agent));
}
