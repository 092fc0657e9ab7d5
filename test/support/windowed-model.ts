import type { Script, ScriptedRequest } from '../../infra/scripted-model.ts';
import { cast, roleOf } from './cast.ts';
import { finish } from './scripts.ts';
import type { TestService } from './service.ts';

/** Denser than Proctor's own rule of thumb, as code and logs are. */
export const tokensOf = ({ body }: ScriptedRequest) => Math.ceil(JSON.stringify(body).length / 3);

/** A model that rejects any request over its window. Its agent gives `answer` for `count` turns, and then finishes. */
export async function windowedModel(service: TestService, contextWindow: number, count: number, answer: Script) {
  const rejected: ScriptedRequest[] = [];
  let [turn, summaries] = [0, 0];
  const script = cast({
    // Once turns are evicted, the conversation no longer shows which turn it is.
    main: (request) => (++turn <= count ? answer({ ...request, turn }) : finish()),
    summary: () => ({ text: `Done: summary ${++summaries}.` }),
  });
  const model = await service.model(async (request) => {
    const input = tokensOf(request);
    if (input <= contextWindow) return { ...(await script(request)), usage: { input, output: 20 } };
    rejected.push(request);
    return { status: 400, body: { error: { code: 'context_length_exceeded', message: 'too long' } } };
  });
  await service.client.model(model.name, { contextWindow });
  return { ...model, rejected };
}

/** How many of the agent's requests did not begin with the whole of the one before, and so missed a prefix cache. */
export function cacheMisses({ requests }: { requests: ScriptedRequest[] }): number {
  const sent = requests
    .filter((request) => roleOf(request) === 'main')
    .map(({ body }) => JSON.stringify(body.messages));
  return sent.filter((messages, index) => index > 0 && !messages.startsWith(sent[index - 1].slice(0, -1))).length;
}

export function hasEveryResult({ body: { messages } }: ScriptedRequest): boolean {
  const calls = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
  return calls.join() === messages.flatMap((message) => message.tool_call_id ?? []).join();
}
