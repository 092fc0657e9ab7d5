import type { ToolCall } from '../../core/conversation.ts';
import type { ToolResult } from '../../core/events.ts';
import { formatBytes, limits } from '../../core/limits.ts';
import type { ResolvedSpec } from '../../core/run-spec.ts';
import type { Session } from '../../core/session.ts';
import { commandSeconds, readToolCall, type ToolInput, type ToolRequest, toolNamesFor } from '../../core/tools.ts';
import type { Job, JobResult } from '../sandbox/job.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Answer, answerFrom, extractedAnswer } from './command-answer.ts';

export interface CallOptions {
  spec: ResolvedSpec;
  session: Session;
  /** Names the call by its place in the session. Models send empty and repeated ids, so theirs cannot serve. */
  job: string;
  secondsLeft: number;
  signal: AbortSignal;
  onSlow(): void;
}

/** Runs a command once, however often the call is retried. */
type Shell = (
  job: Omit<Job, 'id' | 'timeoutMs'> & { id?: string; seconds?: number },
) => Promise<{ result: JobResult; answer: Answer }>;

/** Every job that a call may leave in the sandbox. */
export function jobsOf(job: string): string[] {
  return [job, `${job}.read`];
}

export async function runToolCall(sandbox: Sandbox, call: ToolCall, options: CallOptions): Promise<ToolResult> {
  const { id, name } = call;
  const request = readToolCall(call, toolNamesFor(options.spec, options.session.assignment.kind));
  if ('problem' in request) return { id, name, ...refusal(request.problem), invalid: true };
  if (options.secondsLeft <= 0) return { id, name, ...refusal("Not run: the run's working time is spent.") };

  const { spec, job, secondsLeft, signal, onSlow } = options;
  const extracts = name === 'bash' && spec.compaction.includes('error_line_extraction');
  const keepBytes = extracts ? limits.outputSearchedBytes : undefined;
  const recallId = spec.compaction.includes('tool_output_recall') ? id : null;
  const shell: Shell = async ({ seconds: asked = commandSeconds.usual, ...command }) => {
    const own = Math.min(asked, commandSeconds.longest);
    const timeoutMs = Math.ceil(Math.min(own, secondsLeft) * 1000);
    const result = await sandbox.run({ id: job, timeoutMs, keepBytes, signal, onSlow, ...command });
    const limit = own <= secondsLeft ? `the command's limit of ${own} s` : "the end of the run's working time";
    return { result, answer: extracts ? extractedAnswer(result, limit, recallId) : answerFrom(result, limit) };
  };
  return { id, name, ...(await perform(request, shell, options)) };
}

/** Paths travel in a variable and contents on stdin, so neither is ever read as shell. */
async function perform({ name, input }: ToolRequest, shell: Shell, { job, session }: CallOptions): Promise<Answer> {
  switch (name) {
    case 'bash':
      return (await shell({ command: input.command, seconds: input.timeoutSeconds })).answer;
    case 'read':
      return (await shell({ command: 'cat < "$FILE"', env: { FILE: input.path } })).answer;
    case 'write':
      return write(shell, input.path, Buffer.from(input.content), `Wrote ${input.path}.`);
    case 'edit':
      return edit(shell, input, `${job}.read`);
    // The oracle reads these from the log.
    case 'report_finding':
      return { text: 'Noted. Its script is run when you have finished.', isError: false, seconds: 0 };
    case 'recall_tool_output':
      return recall(session, input.id);
    // These have their effect when the turn is committed.
    case 'finish':
    case 'record_lesson':
    case 'submit_plan':
      return { text: 'Noted.', isError: false, seconds: 0 };
  }
}

function recall({ turns }: Session, id: string): Answer {
  const found = turns.flatMap(({ outcome }) => outcome?.results ?? []).find((result) => result.id === id);
  if (!found) return refusal('No earlier output has that id. Copy it from the output that was shortened.');
  return { text: found.original ?? found.text, isError: false, seconds: 0 };
}

async function write(shell: Shell, path: string, content: Buffer, confirmation: string): Promise<Answer> {
  const command = 'mkdir -p -- "$(dirname -- "$FILE")" && cat > "$FILE"';
  const { answer } = await shell({ command, env: { FILE: path }, stdin: content });
  return answer.isError ? answer : { text: confirmation, isError: false, seconds: answer.seconds };
}

/** Works on bytes, so the rest of the file survives whatever its encoding. */
async function edit(shell: Shell, { path, old, new: replacement }: ToolInput<'edit'>, id: string): Promise<Answer> {
  const keepBytes = limits.editBytes + 1;
  const { result, answer } = await shell({
    id,
    command: `head -c ${keepBytes} < "$FILE"`,
    env: { FILE: path },
    keepBytes,
  });
  if (answer.isError) return answer;
  if (result.outputBytes > limits.editBytes)
    return refusal(`${path} is over ${formatBytes(limits.editBytes)}; use bash.`);

  const content = result.head;
  const start = content.indexOf(old);
  if (start === -1) return refusal(`The old text is not in ${path}. Read the file, and copy the text exactly.`);
  if (content.includes(old, start + 1)) return refusal(`The old text is in ${path} more than once. Give more of it.`);
  const pieces = [
    content.subarray(0, start),
    Buffer.from(replacement),
    content.subarray(start + Buffer.byteLength(old)),
  ];
  const written = await write(shell, path, Buffer.concat(pieces), `Edited ${path}.`);
  return { ...written, seconds: written.seconds + answer.seconds };
}

function refusal(text: string): Answer {
  return { text, isError: true, seconds: 0 };
}
