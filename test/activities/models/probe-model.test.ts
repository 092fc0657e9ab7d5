import { describe, expect, test } from 'vitest';
import { probeContextWindow } from '../../../activities/models/probe-context-window.ts';
import { probeToolCall } from '../../../activities/models/probe-tool-call.ts';
import type { Script, ScriptedAnswer } from '../../../infra/scripted-model.ts';
import { scripted } from './model-server.ts';

test.each<[ScriptedAnswer, string, string | null]>([
  [{ calls: [{ name: 'bash', input: { command: 'echo ready' } }] }, 'ok', null],
  [{ text: 'echo ready' }, 'degraded', '--jinja'],
  [{ text: 'The same count with and without tools', usage: { input: 24, output: 9 } }, 'degraded', 'chat template'],
  [{ calls: [{ name: 'bash', input: '{"comm' }] }, 'degraded', 'trained to call tools'],
  [{ status: 429 }, 'degraded', '--max-concurrent'],
  [{ status: 401 }, 'fatal', 'set MOCK_KEY'],
  [{ status: 404 }, 'fatal', 'serves "model"'],
  [{ status: 503 }, 'fatal', 'start the server, or correct its address'],
])('the answer %j to a request for a tool call is %s', async (answer, status, remedy) => {
  const finding = await probeToolCall(await scripted(() => answer, { apiKeyEnv: 'MOCK_KEY' }));
  expect(finding).toMatchObject({ status, remedy: remedy && expect.stringContaining(remedy) });
});

describe('the context window', () => {
  const local = { local: true };

  /** A server with a real window, which drops the start of a longer prompt or else refuses it. */
  function server({ window = 8192, refuses = false, counts = true, recalls = true, tokensPerWord = 1 }): Script {
    return ({ body }) => {
      const words = body.messages[0]?.content?.split(/\s+/) ?? [];
      const read = words.slice(-Math.floor(window / tokensPerWord));
      if (refuses && read.length < words.length) return { status: 400, body: { error: 'prompt is too long' } };
      const text = (recalls && read.find((word) => /\d/.test(word))) || 'The dog.';
      return { text, usage: counts ? { input: read.length * tokensPerWord, output: 1 } : null };
    };
  }

  test.each<[string, Parameters<typeof server>[0], number | null, string, string]>([
    ['a true window', { refuses: true }, 8192, 'ok', 'read all'],
    ['a true window and a wordy vocabulary', { refuses: true, tokensPerWord: 3 }, 8192, 'ok', 'read all'],
    ['a true window and a weak model', { recalls: false }, 8192, 'ok', 'read all'],
    ['a true window and no usage', { counts: false }, 8192, 'ok', 'read all'],
    ['a smaller window that truncates', { window: 4096 }, 8192, 'fatal', 'silently truncates: it read 4,096'],
    ['a smaller window that refuses', { window: 4096, refuses: true }, 8192, 'degraded', 'below its stated window'],
    ['a smaller window and no usage', { window: 4096, counts: false }, 8192, 'degraded', 'either it was cut off'],
    ['a weak model and no usage', { counts: false, recalls: false }, 8192, 'degraded', 'even a short prompt'],
    ['an unstated window that truncates', {}, null, 'degraded', 'silently truncates'],
    ['an unstated window that refuses', { refuses: true }, null, 'ok', 'does not truncate'],
    ['a local window that is short far out', { window: 65_536 }, 131_072, 'fatal', 'it read 65,536'],
  ])('is judged on a server with %s', async (_, settings, stated, status, detail) => {
    const finding = await probeContextWindow(await scripted(server(settings), local), stated);
    expect(finding).toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect(finding.remedy === null).toBe(status === 'ok');
  });

  test('of a hosted model is checked only so far, and the finding says how far', async () => {
    let words = 0;
    const endpoint = await scripted((request) => {
      words += request.body.messages[0]?.content?.split(' ').length ?? 0;
      return server({ window: 1_000_000 })(request);
    });
    const finding = await probeContextWindow(endpoint, 1_000_000);
    expect(finding).toMatchObject({ status: 'ok', detail: expect.stringMatching(/32,000 tokens.*not checked/) });
    expect(words).toBeLessThan(33_000);
  });

  test('is not judged when the server fails', async () => {
    const finding = await probeContextWindow(await scripted(() => ({ status: 500 })), 8192);
    expect(finding).toMatchObject({ status: 'degraded', detail: expect.stringContaining('could not be checked') });
  });
});
