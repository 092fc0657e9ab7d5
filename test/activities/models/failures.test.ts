import { describe, expect, test } from 'vitest';
import { wireSchema } from '../../../core/provider.ts';
import { answering, apiKey, completion, failureFrom } from './model-server.ts';

const error = (message: string, fields: object = {}): object => ({ error: { message, ...fields } });
const geminiOverflow = error('The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).');

describe.each<[string, [string, number, unknown][]]>([
  [
    'context',
    [
      ["OpenAI's code", 400, error('Too long.', { code: 'context_length_exceeded' })],
      ["OpenAI's wording", 400, error('Your input exceeds the context window of this model.')],
      ['Anthropic', 400, error('prompt is too long: 210000 tokens > 200000', { type: 'invalid_request_error' })],
      ['vLLM', 400, { object: 'error', message: "This model's maximum context length is 4096 tokens.", code: 400 }],
      ["llama.cpp's type", 400, error('Too long.', { type: 'exceed_context_size_error' })],
      ["llama.cpp's wording under a 500", 500, error('the request exceeds the available context size')],
      ['OpenRouter', 400, error("This endpoint's maximum context length is 8192 tokens.")],
      ['OpenRouter under a 200', 200, error('maximum context length is 8192 tokens', { code: 400 })],
      ["OpenRouter's upstream", 400, error('Provider returned error', { metadata: { raw: 'prompt is too long' } })],
      ['Gemini', 400, geminiOverflow],
      ['Gemini in an array', 400, [geminiOverflow]],
      ['a bare 400', 400, ''],
      ['a bare 413', 413, ''],
    ],
  ],
  [
    'throttled',
    [
      ['a 429 that speaks of tokens', 429, error('Too many tokens: the maximum context length is 10 a minute')],
      ['a 429 inside a 200', 200, error('Slow down', { code: 429 })],
      ['a 429 inside a choice', 200, { choices: [{ message: {}, error: { code: 429, message: 'Slow down' } }] }],
      ["Gemini's quota for a minute", 429, error('You exceeded your current quota', { status: 'RESOURCE_EXHAUSTED' })],
      ['a 529', 529, error('Overloaded')],
      ['an overloaded 503', 503, error('The model is overloaded.')],
    ],
  ],
  [
    'unreachable',
    [
      ['a server that is still loading', 503, error('Loading model', { type: 'unavailable_error' })],
      ['a 502', 502, '<html>Bad Gateway</html>'],
      ['a 504', 504, ''],
    ],
  ],
  [
    'transient',
    [
      ['a 500', 500, error('Oops')],
      ['a 408', 408, ''],
      ['an error with no code inside a 200', 200, { error: 'Oops' }],
      ['a 200 that is not JSON', 200, '{"choices": [{"mess'],
      ['a 200 with nothing in it', 200, {}],
    ],
  ],
  [
    'auth',
    [
      ['a 401', 401, error('No')],
      ['a 403', 403, ''],
      ["Gemini's 400", 400, error('API key not valid. Please pass a valid API key.')],
    ],
  ],
  [
    'quota',
    [
      ['insufficient_quota under a 429', 429, error('Check your plan', { code: 'insufficient_quota' })],
      ['a 402', 402, error('Pay')],
      ["Anthropic's 400", 400, error('Your credit balance is too low')],
    ],
  ],
  [
    'rejected',
    [
      ['an unknown model', 404, error('model "x" not found')],
      ['a body that quotes the conversation', 422, { detail: [{ msg: 'Bad field', input: 'prompt is too long' }] }],
      ["a proxy's own size limit", 413, '<html>Request Entity Too Large</html>'],
    ],
  ],
])('%s', (kind, cases) => {
  test.each(cases)('%s, after one request, on every wire', async (_, status, body) => {
    for (const wire of wireSchema.options) {
      const { endpoint, requests } = await answering({ status, body }, wire);
      expect({ wire, ...(await failureFrom(endpoint)) }).toMatchObject({ wire, kind });
      expect(requests).toHaveLength(1);
    }
  });
});

test.each([
  [400, 'insufficient_quota', 'rejected'],
  [400, 'invalid_api_key', 'rejected'],
  [429, 'insufficient_quota', 'quota'],
  [401, 'invalid_api_key', 'auth'],
])('a %i that says %s, as the conversation does, is %s', async (status, words, kind) => {
  const text = `Handle ${words} in client.py.`;
  const { endpoint } = await answering({ status, body: error(`Invalid message: '${text}'`) });
  expect(await failureFrom(endpoint, { messages: [{ role: 'user', text }] })).toMatchObject({ kind });
});

test.each(['chat', 'openrouter'] as const)('partial text that ends in an error is not a reply on %s', async (wire) => {
  const { endpoint } = await answering(completion({ content: 'I will' }, 'error', null), wire);
  expect(await failureFrom(endpoint)).toMatchObject({ kind: 'transient' });
});

describe('Retry-After', () => {
  async function waitFor(header: string): Promise<number | null> {
    const { endpoint } = await answering({ status: 429, headers: { 'retry-after': header } });
    return (await failureFrom(endpoint)).retryAfterSeconds;
  }

  test.each([
    ['2', 2],
    ['86400', 600],
    ['junk', null],
    ['junk 1', null],
    ['-5', null],
    ['Wed, 21 Oct 2015 07:28:00 GMT', 0],
  ])('%s means %s', async (header, seconds) => {
    expect(await waitFor(header)).toBe(seconds);
  });

  test('a date means the time until then', async () => {
    expect(await waitFor(new Date(Date.now() + 300_000).toUTCString())).toBeCloseTo(300, -2);
  });

  test('Gemini gives it in the body', async () => {
    const body = error('Slow down', { details: [{}, { retryDelay: '36.2s' }] });
    const { endpoint } = await answering({ status: 429, body }, 'gemini');
    expect((await failureFrom(endpoint)).retryAfterSeconds).toBe(37);
  });
});

test.each([
  [401, error(`Bad key ${apiKey}`)],
  [401, `{"echo": "${apiKey.replace('/', '\\/')}"}`],
  [404, `No such page: ?key=${encodeURIComponent(apiKey)}`],
  [200, { echo: apiKey }],
])('a %i that echoes the key is reported with the provider and its URL, and without the key', async (status, body) => {
  const { endpoint } = await answering({ status, body });
  const { message } = await failureFrom(endpoint);
  expect(message).toContain(`provider "mock" at ${endpoint.provider.baseUrl}`);
  expect(message).toContain('[key]');
  expect(message).not.toContain('0123456789');
});

test.each(['', 'x'])('a huge error is cut to a short message that can be stored', async (shift) => {
  const { endpoint } = await answering({ status: 500, body: error(`\0${shift}${'😀'.repeat(50_000)}`) });
  const { message } = await failureFrom(endpoint);
  expect(message).toHaveLength(1000);
  expect(message.isWellFormed()).toBe(true);
  expect(message).not.toContain('\0');
});
