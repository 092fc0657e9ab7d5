import { extractErrorLines } from '../../core/compaction/error-lines.ts';
import { recallHint } from '../../core/compaction/view.ts';
import type { ToolResult } from '../../core/events.ts';
import { formatBytes, limits } from '../../core/limits.ts';
import { type JobResult, outputText } from '../sandbox/job.ts';

export type Answer = Omit<ToolResult, 'id' | 'name'>;

/** What a model is told of a command. `timeLimit` names the limit that it ran under. */
export function answerFrom(result: JobResult, timeLimit: string): Answer {
  const { ended, exitCode, outputBytes } = result;
  const seconds = Math.ceil(result.elapsedMs) / 1000;
  const ending = {
    exited: exitCode === 0 ? '' : `[exit code ${exitCode}]`,
    timeout: `[stopped after ${seconds.toFixed(1)} s, at ${timeLimit}]`,
    'output-limit': `[stopped for printing ${formatBytes(limits.outputBytes)}]`,
    killed: '[killed by a signal]',
  }[ended];
  const output = outputText(result);
  const separator = ending && output && !output.endsWith('\n') ? '\n' : '';
  return {
    text: `${output}${separator}${ending}` || '[no output]',
    isError: ending !== '',
    seconds,
    exitCode,
    outputBytes,
    timedOut: ended === 'timeout' || undefined,
    truncated: result.tail.length > 0 || undefined,
  };
}

/**
 * For a command that kept more output than usual, to be searched for errors. It is shortened before the model has
 * seen it, which costs no cache. `recallId` is given if the model can ask for the original.
 */
export function extractedAnswer(result: JobResult, timeLimit: string, recallId: string | null): Answer {
  const whole = answerFrom(result, timeLimit);
  if (whole.text.length <= limits.outputShownCharacters) return whole;
  const hint = recallId === null ? '' : recallHint(recallId);
  const text = extractErrorLines(whole.text, limits.outputShownCharacters - hint.length) + hint;
  const half = limits.outputKeptBytes / 2;
  const { head, tail } = result;
  const ends = { head: head.subarray(0, half), tail: (tail.length > 0 ? tail : head).subarray(-half) };
  const usual = result.outputBytes > 2 * half ? answerFrom({ ...result, ...ends }, timeLimit) : whole;
  return { ...usual, text, original: usual.text };
}
