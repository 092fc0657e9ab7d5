import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gatewayWires } from '../../../core/gateway/wires.ts';
import { anthropic } from '../../../infra/scripted-wires/anthropic.ts';
import { chat } from '../../../infra/scripted-wires/chat.ts';
import { responses } from '../../../infra/scripted-wires/responses.ts';

const words = fc.string({ unit: 'grapheme', minLength: 1 });
const replies = fc.record({
  text: words,
  reasoning: fc.option(words, { nil: undefined }),
  calls: fc
    .array(words, { maxLength: 3 })
    .map((all) => all.map((command, n) => ({ id: `id_${n}`, name: 'bash', arguments: JSON.stringify({ command }) }))),
  usage: fc
    .tuple(fc.integer({ min: 1, max: 1e6 }), fc.nat(1e6), fc.nat(1e6))
    .map(([fresh, cached, output]) => ({ input: fresh + cached, cached, output })),
});
const options = { seed: 1, numRuns: 50 };
const request = { stream_options: { include_usage: true }, include: ['reasoning.encrypted_content'] };

const parsed = (lines: string[]) => lines.filter((data) => data !== '[DONE]').map((data) => JSON.parse(data));

describe.each([chat, responses, anthropic])('$name', (provider) => {
  const { assemble, read, stream, stageOf } = gatewayWires[provider.name].answers;
  const eventsOf = (reply) => parsed(provider.events(reply, request).map(({ data }) => data));

  test('a reply reads the same whole, streamed, and streamed again from the log', () => {
    const property = fc.property(replies, (reply) => {
      const stored = assemble(eventsOf(reply));
      const replayed = assemble(parsed(stream(stored).match(/(?<=^data: )[^\n]*/gm)));
      for (const answer of [provider.whole(reply, request), stored, replayed]) {
        expect(read(answer)).toMatchObject({
          parts: [
            ...(reply.reasoning ? [{ type: 'reasoning', text: reply.reasoning }] : []),
            { type: 'text', text: reply.text },
            ...reply.calls.map(({ id, arguments: input }) => ({ type: 'tool-call', id, input: JSON.parse(input) })),
          ],
          usage: { inputTokens: reply.usage.input, cachedTokens: reply.usage.cached, outputTokens: reply.usage.output },
        });
      }
    });
    fc.assert(property, options);
  });

  test('what the agent gets before a reply is stored is no whole reply', () => {
    const property = fc.property(replies, (reply) => {
      const events = eventsOf(reply);
      const end = events.findIndex((event) => stageOf(event) === 'ends');
      expect(end).toBeGreaterThan(0);
      expect(assemble(events.slice(0, end))).toBeNull();
    });
    fc.assert(property, options);
  });

  test('usage that is not reported is unknown, and not zero', () => {
    expect(read(assemble(eventsOf({ text: 'Hello.', calls: [] }))).usage).toBeNull();
  });
});

test('calls that a server streams under one index, or with their name repeated, stay apart and whole', () => {
  const { assemble, read } = gatewayWires.chat.answers;
  const delta = (id, text) => ({
    choices: [{ delta: { tool_calls: [{ index: 0, id, function: { name: 'bash', arguments: text } }] } }],
  });
  const chunks = [delta('a', '{"n":'), delta('a', '1}'), delta('b', '{"n":'), delta('', '2}')];

  expect(read(assemble([...chunks, { choices: [{ finish_reason: 'tool_calls' }] }])).parts).toEqual([
    { type: 'tool-call', id: 'a', name: 'bash', input: { n: 1 } },
    { type: 'tool-call', id: 'b', name: 'bash', input: { n: 2 } },
  ]);
});
