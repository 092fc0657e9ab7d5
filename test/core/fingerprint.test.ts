import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprint, hashOf, type Setup } from '../../core/fingerprint.ts';
import type { RunSpec } from '../../core/run-spec.ts';

const prompts = { system: 'Work.', reminder: 'Call a tool.', tools: [] };

/** The spec is not parsed, so that it can hold options which do not exist yet. */
function print(options: object = {}, rest: Partial<Setup> = {}, digest = 'digest'): { setup: string; key: string } {
  const spec = { task: 'ledger', agent: 'reference', model: 'openai/a', ...options } as RunSpec;
  return fingerprint({ spec, baseUrl: 'http://localhost/v1', prompts, backend: 'docker', ...rest }, digest);
}

test('the order of keys does not matter, at any depth', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.string(), { minKeys: 2 }), (files) => {
    const reversed = Object.fromEntries(Object.entries(files).reverse());
    expect(print({ files, budget: { turns: 1, usd: 2 } })).toEqual(
      print({ budget: { usd: 2, turns: 1 }, files: reversed }),
    );
  });
  fc.assert(property, { seed: 1 });
});

test("the seed and the task's name are in neither hash", () => {
  expect(print({ seed: 7, task: 'renamed' })).toEqual(print());
});

test("the task's digest changes the key and not the setup", () => {
  const other = print({}, {}, 'another digest');
  expect(other.setup).toBe(print().setup);
  expect(other.key).not.toBe(print().key);
});

test.each([[undefined], [false], [{}], [[]], [{ unset: undefined }]])('a later option of %j moves no hash', (later) => {
  expect(print({ later })).toEqual(print());
});

test('set-ups that differ in anything else never pool', () => {
  const prints = [
    print(),
    print({ agent: 'nothing' }),
    print({ model: 'openai/b' }),
    print({ budget: { turns: 5 } }),
    print({ budget: { tokens: 5 } }),
    print({ sampling: { temperature: 0 } }),
    print({ systemPrompt: { append: 'x' } }),
    print({ systemPrompt: { replace: 'x' } }),
    print({ systemPrompt: { replace: '' } }),
    print({ files: { 'AGENTS.md': '' } }),
    print({ files: { 'AGENTS.md': '\ud800' } }),
    print({ files: { 'AGENTS.md': '\ud801' } }),
    ...[true, 0, 'false', '{}', ['a', 'b'], ['b', 'a']].map((later) => print({ later })),
    print({}, { baseUrl: 'http://localhost/v2' }),
    print({}, { prompts: { ...prompts, reminder: 'Go on.' } }),
    print({}, { backend: 'bubblewrap' }),
  ];
  expect(new Set(prints.map(({ setup }) => setup)).size).toBe(prints.length);
  expect(new Set(prints.map(({ key }) => key)).size).toBe(prints.length);
});

test('the hashes are pinned, since a change would orphan every stored baseline', () => {
  expect(hashOf({ b: 1, a: 2 })).toBe('d3626ac30a87e6f7a6428233b3c68299976865fa5508e4267c5415c76af7a772');
  expect(print()).toEqual({
    setup: 'e402ea2b947f6cef82cafe1f0049e3ab3f20b715d2008a06078492ba53a416e3',
    key: '76782e4caac408adad82b540c86c27f546f811eb701045f1426a8ca00ae655b3',
  });
});
