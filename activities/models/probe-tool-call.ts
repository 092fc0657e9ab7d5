import { type Reply, type ToolDefinition, toolCallsOf } from '../../core/conversation.ts';
import type { Finding } from '../../core/preflight.ts';
import { askModel, type Endpoint, type ModelRequest } from './ask-model.ts';
import { nameOf, remedyFor } from './probe-finding.ts';

const bash: ToolDefinition = {
  name: 'bash',
  description: 'Runs a shell command',
  inputSchema: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
};

/** Asks the model for one tool call, which is never run. */
export async function probeToolCall(endpoint: Endpoint, signal?: AbortSignal): Promise<Finding> {
  const request: ModelRequest = {
    endpoint,
    messages: [{ role: 'user', text: 'Call the bash tool with the command: echo ready' }],
    tools: [bash],
    // Room to reason first, and an end for a model that rambles.
    sampling: { maxOutputTokens: 1024 },
    signal,
  };
  const outcome = await askModel(request);
  if (outcome.kind === 'failure') {
    const { failure } = outcome;
    const mayPass = failure.kind === 'throttled' || failure.kind === 'transient';
    return { status: mayPass ? 'degraded' : 'fatal', detail: failure.message, remedy: remedyFor(failure, endpoint) };
  }
  const calls = toolCallsOf(outcome.reply.parts);
  if (calls.some(({ name, input }) => name === bash.name && typeof input.command === 'string')) {
    return { status: 'ok', detail: `${nameOf(endpoint)} made a tool call`, remedy: null };
  }
  if (calls.length === 0 && (await toolsWereDropped(request, outcome.reply))) {
    return {
      status: 'degraded',
      detail: `the server of ${nameOf(endpoint)} leaves the tools out of the prompt, so its runs will do no work`,
      remedy: 'choose a model whose chat template has tools, or give it one (llama.cpp: --chat-template-file)',
    };
  }
  const fault =
    calls.length === 0 ? 'answered without a tool call' : 'made a tool call with the wrong name or arguments';
  return {
    status: 'degraded',
    detail: `${nameOf(endpoint)} ${fault}, so its runs are likely to do no work`,
    remedy:
      'choose a model trained to call tools, and turn tool calling on in its server ' +
      '(llama.cpp: --jinja; vLLM: --enable-auto-tool-choice and --tool-call-parser)',
  };
}

/** llama.cpp accepts tools that the chat template has no place for, and only the count of input tokens shows it. */
async function toolsWereDropped(request: ModelRequest, { usage }: Reply): Promise<boolean> {
  if (usage === null) return false;
  const without = await askModel({ ...request, tools: [], sampling: { maxOutputTokens: 16 } });
  return without.kind === 'reply' && without.reply.usage?.inputTokens === usage.inputTokens;
}
