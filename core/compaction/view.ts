import { z } from 'zod';
import type { ToolResult } from '../events.ts';
import { extractErrorLines } from './error-lines.ts';

export const strategySchema = z.enum([
  'tool_result_mask',
  'error_line_extraction',
  'tool_output_recall',
  'structured_eviction',
]);
export type Strategy = z.infer<typeof strategySchema>;

/** How much of a conversation the model still sees. Compaction only moves these marks; the log keeps every original. */
export const viewSchema = z.object({
  trimmedThrough: z.int().describe('Outputs up to this turn keep only their head, tail and error lines'),
  maskedThrough: z.int().describe('Outputs up to this turn are stubs'),
  droppedThrough: z.int().describe('Turns up to this one are left out'),
  summary: z.string().nullable().describe('Stands in for the turns that are left out'),
});
export type View = z.infer<typeof viewSchema>;

const trimmedCharacters = 1200;

export function resultAsSeen(result: ToolResult, turn: number, view: View, canRecall: boolean): ToolResult {
  if (turn > view.maskedThrough && turn > view.trimmedThrough) return result;
  const { id, text, original = text } = result;
  const hint = canRecall ? recallHint(id) : '';
  const shorter =
    turn <= view.maskedThrough
      ? `[${original.length} characters of old output removed]${hint}`
      : extractErrorLines(text, trimmedCharacters) + hint;
  return shorter.length < text.length ? { ...result, text: shorter } : result;
}

export function recallHint(id: string): string {
  return `\n[To see more, call recall_tool_output with ${JSON.stringify({ id })}]`;
}
