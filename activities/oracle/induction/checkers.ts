import type { z } from 'zod';
import { type Checkers, checkedSchema, recheckedSchema, type Timing } from '../../../core/induction/answers.ts';
import { toJson } from '../../../core/induction/values.ts';
import { limits } from '../../../core/limits.ts';
import { sum } from '../../../core/statistics/summaries.ts';
import { FatalError } from '../../context.ts';
import { outputText } from '../../sandbox/job.ts';
import { readTemplate } from '../../tasks/templates.ts';
import type { Grader } from '../grader.ts';

/** Runs one of the checkers' scripts on a request, and gives what it printed. */
export type RunScript = (job: { name: string; script: string; request: string; seconds: number }) => Promise<string>;

const folder = '/logs/verifier/checkers';

/** Far more than a process takes to start on a busy machine. */
const startSeconds = 5;

export function checkersOn(run: RunScript, timing: Timing): Checkers {
  async function ask<Line>(
    { name, script, entry }: { name: string; script: string; entry: string },
    batches: readonly { codes: string[] }[],
    examples: number,
    schema: z.ZodType<Line>,
  ): Promise<Line[]> {
    const candidates = sum(batches.map(({ codes }) => codes.length));
    if (candidates === 0) return [];
    const request = JSON.stringify({ ...timing, function: entry, answerBytes: 2 * limits.splitBytes, batches });
    // The checkers hold each candidate to its own limits. This one is beyond their sum, so no candidate can use up another's time.
    const seconds = 60 + candidates * (3 * timing.splitSeconds + examples * (2 * timing.exampleSeconds + startSeconds));
    const lines = (await run({ name, script, request, seconds })).trimEnd().split('\n');
    if (lines.length !== candidates)
      throw new Error(`${script} gave ${lines.length} lines for ${candidates} candidates`);
    return lines.map((line) => schema.parse(JSON.parse(line)));
  }

  return {
    check: (name, entry, batches) =>
      ask(
        { name, script: 'check.py', entry },
        batches.map(({ codes, inputs }) => ({ codes, inputs: toJson(inputs) })),
        Math.max(...batches.map(({ inputs }) => inputs.length)),
        checkedSchema,
      ),
    recheck: (batches) =>
      ask(
        { name: 'recheck', script: 'recheck.py', entry: 'solve' },
        batches.map(({ codes, splits }) => ({ codes, splits: splits.map(toJson) })),
        Math.max(...batches.map(({ splits }) => splits.flat().length)),
        recheckedSchema,
      ),
  };
}

/** Each script is one job, so a restart of the worker only collects its result. */
export async function checkersIn(grader: Grader, timing: Timing): Promise<Checkers> {
  if (!(await grader.hasStarted('checkers'))) {
    await grader.sandbox.upload(folder, await readTemplate('checkers'));
    await grader.exec('checkers', { command: 'true', timeoutMs: 60_000 });
  }
  return checkersOn(async ({ name, script, request, seconds }) => {
    const result = await grader.exec(name, {
      command: `python3 -I -S -X int_max_str_digits=0 ${folder}/${script}`,
      stdin: Buffer.from(request),
      timeoutMs: seconds * 1000,
      keepBytes: limits.outputBytes,
    });
    if (result.exitCode === 0) return outputText(result);
    // No candidate can reach its checker, so this must not count against any.
    const cause = result.ended === 'exited' ? outputText(result).trim().slice(-300) : `it ended as ${result.ended}`;
    throw new FatalError('oracle', `the checker of candidates failed: ${cause}`);
  }, timing);
}
