import { describe, expect, test } from 'vitest';
import { AgentRequest } from '../../../core/gateway/request.ts';
import { gatewayWires } from '../../../core/gateway/wires.ts';

function upstream(wire, body, { sampling = {}, insertions = [] } = {}) {
  const pins = { model: 'pinned', providerWire: wire, sampling, seed: undefined };
  return JSON.parse(JSON.stringify(new AgentRequest(gatewayWires[wire], body).upstream(pins, insertions)));
}

describe('the web stays out of reach', () => {
  test('through a tool of a kind that is not known, wherever it is listed', () => {
    const tools = [{ type: 'browse_2030' }, { type: 'namespace', tools: [{ type: 'mcp' }, { type: 'custom' }] }];
    const { body, warnings } = upstream('responses', { tools, input: [{ type: 'additional_tools', tools }] });

    const kept = [{ type: 'namespace', tools: [{ type: 'custom' }] }];
    expect([body.tools, body.input[0].tools]).toEqual([kept, kept]);
    expect(warnings).toHaveLength(2);
  });

  test('through a field, and a choice of tool goes with the last tool', () => {
    const sent = { messages: [], plugins: [{ id: 'web' }], tools: [{ type: 'web_search' }], tool_choice: 'required' };
    expect(upstream('chat', sent).body).toEqual({ model: 'pinned', messages: [] });
  });

  test("through a link in a tool's result, while an inline image passes", () => {
    const inline = { type: 'image', source: { type: 'base64', data: 'AAAA' } };
    const linked = { type: 'document', source: { type: 'url', url: 'https://example.com/solution' } };
    const messages = [{ role: 'user', content: [{ type: 'tool_result', content: [linked, inline] }] }];

    expect(upstream('anthropic', { messages }).body.messages[0].content[0].content).toEqual([
      { type: 'text', text: '[a link to the web was removed]' },
      inline,
    ]);
  });

  const url = 'https://example.com/solution';
  test.each([
    { type: 'document', source: { type: 'content', content: [{ type: 'image', source: { type: 'url', url } }] } },
    { type: 'computer_call_output', output: { type: 'computer_screenshot', image_url: url } },
    { type: 'video_url', video_url: { url } },
    { type: 'image_url', image_url: { url: url.replace('tt', 't\tt') } },
    { type: 'input_file', file_data: url },
  ])('through a link in %j', (block) => {
    const { body, warnings } = upstream('chat', { messages: [{ role: 'user', content: [block] }] });
    expect([JSON.stringify(body).includes('example.com'), warnings.length]).toEqual([false, 1]);
  });

  test('through a tool with neither a type nor a name', () => {
    const tools = [{ google_search: {} }, { name: 'bash' }];
    expect(upstream('chat', { tools }).body.tools).toEqual([{ name: 'bash' }]);
  });
});

test("a call buys one reply, at the model's own prices", () => {
  const dear = upstream('chat', { n: 128, best_of: 20, service_tier: 'priority', speed: 'fast' });
  expect([dear.body, dear.warnings.length]).toEqual([{ model: 'pinned' }, 4]);
  const plain = { n: 1, service_tier: 'standard_only', speed: 'standard' };
  expect(upstream('chat', plain)).toEqual({ body: { ...plain, model: 'pinned' }, warnings: [] });
});

test("a command's stored reply is not for a call with another system prompt, or another past at the provider", () => {
  const positions = [{}, { instructions: 'Review.' }, { previous_response_id: 'a' }, { conversation: 'b' }].map(
    (more) => new AgentRequest(gatewayWires.responses, { input: 'Go on.', ...more }).position(false),
  );
  expect(new Set(positions).size).toBe(4);
});

test("Anthropic's own compaction is metered, though its totals leave that out", () => {
  const message = { input_tokens: 23, output_tokens: 1, cache_read_input_tokens: 5 };
  const iterations = [
    { type: 'compaction', input_tokens: 180, output_tokens: 3 },
    { type: 'message', ...message },
  ];
  const { usage } = gatewayWires.anthropic.answers.read({ content: [], usage: { ...message, iterations } });
  expect(usage).toMatchObject({ inputTokens: 208, cachedTokens: 5, outputTokens: 4 });
});

test('a stream of Chat Completions is asked for its usage', () => {
  const { body } = upstream('chat', { stream: true, stream_options: { include_usage: false, other: 1 } });
  expect(body.stream_options).toEqual({ include_usage: true, other: 1 });
});

test.each([
  [{ maxOutputTokens: 4000 }, { type: 'enabled', budget_tokens: 3999 }, 0],
  [{ maxOutputTokens: 500 }, { type: 'disabled' }, 1],
  [{ temperature: 0 }, { type: 'disabled' }, 1],
  [{}, { type: 'enabled', budget_tokens: 30_000 }, 0],
])("with the sampling %j, Anthropic's thinking becomes %j", (sampling, thinking, warnings) => {
  const sent = upstream('anthropic', { thinking: { type: 'enabled', budget_tokens: 30_000 } }, { sampling });
  expect([sent.body.thinking, sent.warnings.length]).toEqual([thinking, warnings]);
});

describe('an inserted message', () => {
  const user = (...content) => ({ role: 'user', content });
  const result = (id, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more });
  const text = (words) => ({ type: 'text', text: words });
  const reply = { role: 'assistant', content: [] };
  const cached = { cache_control: { type: 'ephemeral' } };
  const first = { messages: [user(text('Work.')), reply, user(result('a', cached))] };
  const insertions = [{ anchor: new AgentRequest(gatewayWires.anthropic, first).anchor(), texts: ['Mind the gap.'] }];

  test('keeps its place when the agent moves its cache marks, and a server repeats an id', () => {
    const messages = [user(text('Work.')), reply, user(result('a')), reply, user(result('a', cached))];
    expect(upstream('anthropic', { messages }, { insertions }).body.messages).toEqual(
      messages.with(2, user(result('a'), text('Mind the gap.'))),
    );
  });

  test('is not said again in a conversation that the provider keeps', () => {
    const sent = { previous_response_id: 'a', input: [{ role: 'user', content: 'Go on.' }] };
    expect(upstream('responses', sent, { insertions }).body.input).toEqual(sent.input);
  });

  test('follows the opening once the agent has compacted its place away', () => {
    const messages = [user(text('A summary.')), reply, user(result('z'))];
    expect(upstream('anthropic', { messages }, { insertions }).body.messages).toEqual(
      messages.with(0, user(text('A summary.'), text('Mind the gap.'))),
    );
  });
});
