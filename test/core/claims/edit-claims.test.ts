import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseClaimsFile } from '../../../core/claims/claims-file.ts';
import { editClaims } from '../../../core/claims/edit-claims.ts';
import { parseYaml } from '../../../core/yaml.ts';

const head = 'reports: {r: {file: r.json}}   # mine\nclaims:\n';
const read = (text: string) => parseClaimsFile(parseYaml(text).toJS(), 'c.yaml');
const edit = (text: string, change) => editClaims(text, read(text), new Map([['a', change]]));
const approve = { status: 'approved', approval: '1/2' };
const withdraw = { status: 'draft', approval: undefined };
const added = '\n    status: approved\n    approval: 1/2';

// The mark stands where the keys are to go.
test.each([
  ['at the end of the file', '  a:\n    text:   T\n    figure: f§', added],
  ['after a comment', '  a:\n    text: T\n    figure: f  # why§\n\n  # next\n  b: {text: T, figure: f}\n', added],
  ['after a block of text', '  a:\n    figure: f\n    text: >\n      T\n      # U§\n\n# end\n', added],
  ['after a map', '  a:\n    text: T\n    figure: f\n    expect:\n      above: 0 # zero§\n      # below: 1\n', added],
  ['on one line', "  a: { text: 'T', figure: f§, } # why\n", ', status: approved, approval: 1/2'],
  ['after a merge', '  b: &b {text: T, figure: f}\n  a:\n    <<: *b§\n', added],
])('a status is added %s, and nothing else moves', (_, claims, entries) => {
  for (const saved of [String, (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`]) {
    const [before, after] = ['', entries].map((text) => saved(head + claims.replace('§', text)));
    expect(edit(before, approve)).toBe(after);
    expect(edit(after, withdraw)).toBe(after.replace(/(,|\r?\n) +approval: 1\/2/, '').replace('approved', 'draft'));
  }
});

test('a status that is there is changed in its place, and the comments beside it stay', () => {
  const text = `${head}  a:\n    status:  "approved" # Monday\n    approval: x # by us\n    text: T\n    figure: f\n`;
  expect(edit(text, withdraw)).toBe(
    `${head}  a:\n    status:  draft # Monday\n    # by us\n    text: T\n    figure: f\n`,
  );
});

test('in any layout a note reads back as it was given, and JSON stays JSON', () => {
  const words = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `a ${text}\n#: z`);
  const claims = fc
    .record(
      { text: words, figure: fc.constant('f[0]'), note: words, approval: words },
      { requiredKeys: ['text', 'figure'] },
    )
    .chain((claim) => fc.shuffledSubarray(Object.entries(claim), { minLength: Object.keys(claim).length }))
    .map(Object.fromEntries);
  const property = fc.property(claims, words, fc.constantFrom(approve, withdraw), (a, note, change) => {
    const tree = { claims: { a, b: { ...a } }, reports: { r: { file: 'r' } } };
    const after = { ...tree, claims: { ...tree.claims, a: { ...a, ...change, note } } };
    for (const text of [JSON.stringify(tree), JSON.stringify(tree, null, '\t')])
      expect(JSON.parse(edit(text, { ...change, note }))).toEqual(after);
    for (const options of [
      { indent: 4 },
      { collectionStyle: 'flow' },
      { defaultStringType: 'BLOCK_FOLDED', defaultKeyType: 'PLAIN' },
    ] as const)
      expect(parseYaml(edit(stringify(tree, options), { ...change, note })).toJS()).toEqual(after);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  ['  a: &a {text: T, figure: f}\n  b: {<<: *a, text: U}', 'would also change claim "b"'],
  ['  b: &b {text: T, figure: f}\n  a: *b', '"claims.a" is an alias'],
  ['  a: {text: T, figure: f, status: &s draft}\n  b: {text: T, figure: f, status: *s}', 'would also change claim "b"'],
])('an edit that an anchor would spread is refused', (claims, message) => {
  expect(() => edit(head + claims, approve)).toThrow(message);
});
