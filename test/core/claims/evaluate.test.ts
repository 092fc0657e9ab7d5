import { describe, expect, test } from 'vitest';
import { approved, claim, evaluated, fileOf, report } from './claims-bed.ts';

const one = (changes, content?: object) => evaluated({ one: { ...claim, ...changes } }, content).claims[0];

describe('a figure', () => {
  test.each([
    ['arms[name=old].mean', 0.25],
    ['arms[name="new, \\"v1.5\\""].interval', [0.3, 0.7]],
    ['arms[-1].interval[0]', 0.3],
    ['arms.length', 2],
    ['study.ledger[round=2, task = a].label', 'a2'],
    ['study["a.b"]', 7],
    ['arms[0].pooled.rate', null],
    ['final', true],
  ])('%s is %j', (figure, value) => {
    expect(one({ figure }).value).toEqual(value);
  });

  test.each([
    ['arms[0].maen', 'arms[0] has no "maen"; did you mean "mean"?'],
    ['constructor', 'the report has no "constructor"'],
    ['arms[name=odl].mean', 'arms has no item whose name is "odl"; did you mean "old"?'],
    ['arms[nmae=old].mean', 'arms has no item whose nmae is "old"; did you mean "name"?'],
    ['arms[2].mean', 'arms has no item 2; it has 2, from 0'],
    ['arms.old.mean', 'arms is a list; pick an item, as in [name="old"]'],
    ['study.ledger[task=a].label', 'study.ledger has 2 such items'],
    ['study[0]', 'study is not a list'],
    ['study.counts', 'study.counts is not one figure'],
    ['arms[0]', 'arms[0] is not one figure; add one of its keys: name, mean'],
    ['name.length', 'name is one figure already'],
  ])('%s is refused', (figure, cause) => {
    expect(() => one({ figure })).toThrow(`c.yaml: "claims.one.figure": ${cause}`);
  });

  test('takes the place of {value}, in its format', () => {
    expect(one({ format: 'percent' }).text).toBe('It scores 25.0%.');
    expect(one({ figure: 'arms[0].interval', format: 'points' }).formatted).toBe('+10.0 points to +40.0 points');
    expect(one({ figure: 'name' }, { ...report, name: '$&$&' }).text).toBe('It scores $&$&.');
  });
});

test.each([
  ['arms[0].mean', { above: 0.25 }, false],
  ['arms[0].mean', { atLeast: 0.25, atMost: 0.25, equals: 0.25 }, true],
  ['arms[0].mean', { above: 0, below: 0.25 }, false],
  ['arms[0].interval', { above: 0 }, true],
  ['arms[0].interval', { above: 0.2 }, false],
  ['arms[0].interval', { below: 0.2 }, false],
  ['arms[1].mean', { above: { figure: 'arms[0].interval' } }, true],
  ['arms[1].interval', { above: { figure: 'arms[0].interval' } }, false],
  ['study.verdict', { equals: 'higher' }, true],
  ['final', { equals: false }, false],
  ['arms[0].pooled', { below: 1 }, false],
  ['arms[0].mean', { above: { figure: 'arms[0].pooled' } }, false],
])('%s meets %j: %s', (figure, condition, holds) => {
  expect(one({ figure, expect: condition }).holds).toBe(holds);
});

test.each([
  [{ expect: { equals: '0.25' } }, '"claims.one.expect.equals": the figure is a number, and this is text'],
  [{ figure: 'name', expect: { above: 1 } }, '"claims.one.expect.above": the figure is text, so only "equals"'],
  [{ expect: { above: { figure: 'nmae' } } }, '"claims.one.expect.above.figure": the report has no "nmae"'],
  [{ expect: {} }, '"claims.one.expect": needs one of above'],
  [{ figure: 'arms[0' }, '"claims.one.figure" must be a path'],
  [{ figure: 'arms[0]mean' }, '"claims.one.figure" must be a path'],
  [{ status: 'done' }, '"claims.one.status" must be "draft", "in review", "approved" or "rejected"'],
  [{ report: 'mian' }, '"claims.one.report" is not under "reports"; did you mean "main"?'],
  [{ txet: '' }, '"claims.one" has an unknown key "txet"; did you mean "text"?'],
])('a claim with %j is refused', (changes, message) => {
  expect(() => one(changes)).toThrow(`c.yaml: ${message}`);
});

test.each([
  [{ a: { file: 'a' }, b: { file: 'b' } }, '"claims.one.report" is missing; name one of a, b'],
  [{ a: { file: 'a', experiment: 'b' } }, '"reports.a" must have either "file" or "experiment"'],
  [{ a: { file: 'a', metric: 'usd' } }, '"reports.a" is a saved report'],
])('the reports %j are refused', (reports, message) => {
  expect(() => fileOf({ one: claim }, { reports })).toThrow(message);
});

describe('an approval', () => {
  const signed = approved(claim);
  const moreRuns = { ...report, ledger: { planned: 8, scored: 8 } };

  test.each([
    ['the text changes', { text: 'It is the best.' }, report, 'claim'],
    ['the figure changes', { figure: 'arms[1].mean' }, report, 'claim'],
    ['the format changes', { format: 'dollars' }, report, 'claim'],
    ['a condition is added', { expect: { above: 0 } }, report, 'claim'],
    ['the data changes, though not the figure', {}, moreRuns, 'data'],
    ['the figure is gone from the data', {}, { ...report, arms: [] }, 'data'],
    ['both change', { text: 'Else.' }, moreRuns, 'both'],
    ['the status was only typed', { approval: undefined }, report, 'unrecorded'],
  ])('lapses when %s', (_, changes, content, lapse) => {
    expect(evaluated({ one: { ...signed, ...changes } }, content)).toMatchObject({
      passed: false,
      claims: [{ status: 'in review', lapse }],
    });
  });

  test('outlives a note, a new line break and another order of keys', () => {
    const reordered = Object.fromEntries(Object.entries(report).reverse());
    const same = { ...signed, note: 'Seen.', text: 'It scores\n{value}.' };
    expect(evaluated({ renamed: same }, reordered)).toMatchObject({ passed: true, claims: [{ status: 'approved' }] });
  });

  test.each([
    [{ expect: { above: 0.5 } }, report, 'its figure is 0.25, which is not above 0.5'],
    [{ figure: 'arms[0].pooled' }, report, 'the report has no value for its figure'],
    [{}, { ...report, final: false }, 'its report is not final'],
  ])('with the right digests does not carry %j', (changes, content, obstacle) => {
    expect(evaluated({ one: approved({ ...claim, ...changes }, content) }, content)).toMatchObject({
      passed: false,
      claims: [{ status: 'in review', obstacle }],
    });
  });
});

test('a false claim fails the check only while it is in review', () => {
  const passes = (status: string) => evaluated({ one: { ...claim, expect: { above: 1 }, status } }).passed;
  expect(['draft', 'in review', 'rejected'].map(passes)).toEqual([true, false, true]);
});

test('a key with a dash is named as it is written', () => {
  expect(() => evaluated({ 'is-best': { ...claim, format: 'x' } })).toThrow('c.yaml: "claims.is-best.format" must be');
});
