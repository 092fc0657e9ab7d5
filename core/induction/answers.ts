import { z } from 'zod';
import { parseValue, toJson, type Value } from './values.ts';

/* What the worker and the checkers in `fixtures/templates/checkers/` say to each other. No request has a place for an output. */

export interface Timing {
  exampleSeconds: number;
  splitSeconds: number;
}

export interface Checkers {
  /** Each candidate of a batch gets one process for all its inputs. `name` is the same after a restart. */
  check(name: string, entry: string, batches: readonly { codes: string[]; inputs: Value[][] }[]): Promise<Checked[]>;
  /** Each gets a process for each input. The first split is the training one. */
  recheck(batches: readonly { codes: string[]; splits: Value[][][] }[]): Promise<Rechecked[]>;
}

export type Answer = { value: Value } | { failure: string };

/** A candidate can choose this text, so any that is not a value is only its own failure. */
const answerSchema = z.string().transform((text): Answer => {
  if (text.startsWith('!')) return { failure: text.slice(1).replace(/^"|"$/g, '') };
  try {
    return { value: parseValue(text.slice(1)) };
  } catch {
    return { failure: 'its result could not be read' };
  }
});

export const checkedSchema = z.object({ isLoaded: z.boolean(), answers: z.array(answerSchema) });
export type Checked = z.infer<typeof checkedSchema>;

export const recheckedSchema = z.object({
  splits: z.array(z.array(answerSchema)),
  literals: answerSchema,
  overlap: z.int(),
});
export type Rechecked = z.infer<typeof recheckedSchema>;

export function returned(answer: Answer | undefined): Value | undefined {
  return answer && 'value' in answer ? answer.value : undefined;
}

export function describeAnswer(answer: Answer | undefined): string {
  if (!answer) return 'it was not run';
  return 'failure' in answer ? answer.failure : `it returned ${toJson(answer.value).slice(0, 80).toWellFormed()}`;
}
