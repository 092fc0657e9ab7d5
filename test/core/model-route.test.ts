import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultProviders } from '../../core/default-providers.ts';
import { InputError } from '../../core/errors.ts';
import { routeModel } from '../../core/model-route.ts';

test.each([
  ['openrouter/qwen/qwen3-coder', 'openrouter', 'qwen/qwen3-coder'],
  ['nebius', 'nebius', 'zai-org/GLM-5.3-Flash'],
  ['qwen3:8b', 'ollama', 'qwen3:8b'],
  ['ollama/openai', 'ollama', 'openai'],
])('%s goes to %s as %s', (name, key, model) => {
  expect(routeModel(name, defaultProviders)).toMatchObject({ provider: { key }, model });
});

test.each([
  ['opnai/gpt-5', 'did you mean "openai"?'],
  ['OpenAI/gpt-5', 'did you mean "openai"?'],
  ['meta-llama/Llama-3', 'there is no provider "meta-llama"; start the name with'],
  ['ollama', 'proctor providers update ollama --default-model'],
  ['openai/', 'nothing after the slash'],
  ['', 'is empty'],
  ['openai/gpt 5', 'white space'],
])('"%s" is refused with its cause', (name, cause) => {
  expect(() => routeModel(name, defaultProviders)).toThrow(InputError);
  expect(() => routeModel(name, defaultProviders)).toThrow(cause);
});

test('a name with no slash needs exactly one local provider', () => {
  const allLocal = defaultProviders.map((provider) => ({ ...provider, local: true }));
  expect(() => routeModel('small', allLocal)).toThrow('several are marked local; write it as openai/small or');
  expect(() => routeModel('small', [])).toThrow('none is marked local');
});

test('everything after the first slash reaches the provider unchanged', () => {
  const models = fc.stringMatching(/^[\w./:@-]+$/);
  const property = fc.property(fc.constantFrom(...defaultProviders), models, (provider, model) => {
    expect(routeModel(`${provider.key}/${model}`, defaultProviders)).toEqual({ provider, model });
  });
  fc.assert(property, { seed: 1 });
});
