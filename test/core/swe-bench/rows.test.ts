import { expect, test } from 'vitest';
import { parsePredictions } from '../../../core/swe-bench/prediction.ts';
import { parseRows } from '../../../core/swe-bench/rows.ts';

const read = (text: string) => [...parsePredictions(parseRows(text, 'p')).values()];
const a = { instance_id: 'a', model_name_or_path: 'm', model_patch: 'x\r\n\u2028\n' };
const b = { ...a, instance_id: 'b' };
const { instance_id: _, ...unnamed } = a;
const [lineA, lineB] = [a, b].map((row) => JSON.stringify(row));

test.each([
  ['JSON Lines', `${lineA}\n${lineB}`],
  ['JSON Lines with CRLF and blank lines', `\r\n${lineA}\r\n\r\n${lineB}\r\n \r\n`],
  ['an array', JSON.stringify([a, b], null, 2)],
  ['an array with a row on each line', `[${lineA},\n${lineB}]\n`],
  ['an object by id', JSON.stringify({ a, b })],
  ['an object whose keys are the only ids', JSON.stringify({ a: unnamed, b: unnamed }, null, 2)],
  ['what --json prints', JSON.stringify({ items: [a, b] })],
])('%s', (_name, text) => expect(read(text)).toEqual([a, b]));

test('one row alone', () => expect(read(`${lineA}\n`)).toEqual([a]));

test('a null patch is empty, and a model need not be named', () => {
  expect(read('{"instance_id": "a", "model_patch": null, "cost": 1}')).toEqual([
    { instance_id: 'a', model_name_or_path: 'unnamed', model_patch: '' },
  ]);
});

test.each([
  [`${lineA}\n\n{"instance_id": "b", "mo`, /^p, line 3: this is not JSON/],
  [`[${lineA},`, /^p: this is not JSON/],
  [' \n', /no rows/],
  ['[]', /no rows/],
  ['[3]', /^p, row 1: it must be an object/],
  ['{"a": {"patch": "x"}}', /^p, key "a": "model_patch" is missing/],
  [`${lineA}\n${lineB}\n${lineA}`, /^p, line 3: this is a second prediction for "a"/],
])('refuses %s', (text, message) => expect(() => read(text)).toThrow(message));
