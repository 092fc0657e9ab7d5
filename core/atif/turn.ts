import { textOf, toolCallsOf } from '../conversation.ts';
import type { RunDefinition } from '../run.ts';
import type { Turn } from '../session.ts';
import { paragraphs } from '../text.ts';
import { type Draft, meteredCall } from './document.ts';

/** A reply and the results of its calls, which a turn that was cut short does not have. */
export function turnStep({ reply, outcome }: Turn, { spec }: RunDefinition): Omit<Draft, 'timestamp'> {
  const { parts, session, turn, runTurn, finishReason, servedModel } = reply;
  const calls = toolCallsOf(parts).map(({ id, name, input, malformed }) => ({
    tool_call_id: id,
    function_name: name,
    arguments: input,
    extra: malformed === undefined ? undefined : { malformed_arguments: malformed },
  }));
  // An external agent runs its own tools, so nobody timed them one by one.
  const isTimed = !reply.exchange;
  const results = (outcome?.results ?? []).map((result) => ({
    source_call_id: result.id,
    content: result.text,
    extra: {
      is_error: result.isError,
      exit_code: result.exitCode,
      seconds: isTimed ? result.seconds : undefined,
      original: result.original,
    },
  }));
  const inference = {
    model_name: servedModel ?? undefined,
    reasoning_content: paragraphs(...parts.map((part) => part.type === 'reasoning' && part.text)) || undefined,
    reasoning_effort: spec.sampling?.reasoningEffort,
    ...meteredCall(reply),
  };
  return {
    source: 'agent',
    message: textOf(parts),
    tool_calls: calls.length > 0 ? calls : undefined,
    observation: results.length > 0 ? { results } : undefined,
    ...(spec.model ? inference : { llm_call_count: 0 }),
    extra: { session, turn, run_turn: runTurn, finish_reason: finishReason ?? undefined },
  };
}
