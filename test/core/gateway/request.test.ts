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

  test('follows the opening once the agent has compacted its place away', () => {
    const messages = [user(text('A summary.')), reply, user(result('z'))];
    expect(upstream('anthropic', { messages }, { insertions }).body.messages).toEqual(
      messages.with(0, user(text('A summary.'), text('Mind the gap.'))),
    );
  });
});
