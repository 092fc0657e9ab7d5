import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indentJson } from '../../web/text/indent-json.ts';

test('JSON is indented as JSON.stringify would', () => {
  const agrees = fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(agrees, { seed: 1 });
});

test('no value is changed, and what is not JSON is left alone', () => {
  expect(indentJson('{"a":12345678901234567890,"a":1.0}')).toBe('{\n  "a": 12345678901234567890,\n  "a": 1.0\n}');
  expect(indentJson('{"a":')).toBeNull();
});

test('deep nesting stays in proportion to its size', () => {
  const deep = '['.repeat(2000) + ']'.repeat(2000);
  expect(indentJson(deep).length).toBeLessThan(deep.length * 50);
});
