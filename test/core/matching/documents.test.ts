import { expect, test } from 'vitest';
import { shortfallOf } from '../../../core/matching/documents.ts';

const documents = {
  json: '{"app": {"port": 8080, "tags": ["a", "b"], "a.b": true}}',
  yaml: 'base: &base {port: 8080}\r\napp:\r\n  <<: *base\r\n  tags: [a, b]\r\n  a.b: true\r\n\r\n',
  toml: '[app]\r\nport = 8080\r\ntags = ["a", "b"]\r\n"a.b" = true',
  xml: '<?xml version="1.0"?><app><port unit="tcp">8080</port><tags>a</tags><tags>b</tags><a.b>true</a.b></app>',
};

test.each(Object.entries(documents))('reads keys and values in %s', (format, text) => {
  const shortfall = (requirement) => shortfallOf(text, format, requirement);
  expect(shortfall({ keys: ['app.port'], values: { app: { port: 8080, tags: ['b'], 'a.b': true } } })).toBeNull();
  expect(shortfall({ keys: ['app.host'] })).toBe('has no key "app.host"');
  expect(shortfall({ keys: ['app.constructor'] })).toBe('has no key "app.constructor"');
  expect(shortfall({ values: { app: { port: 80 } } })).toBe('does not have app.port = 80');
  expect(shortfall({ values: { app: { tags: ['a', 'c'] } } })).toBe('does not have app.tags = ["a","c"]');
  expect(shortfall({ schema: { required: ['app'] } })).toBeNull();
  expect(shortfall({ schema: { properties: { app: { required: ['host'] } } } })).toBe(
    `does not fit the schema: "/app" must have required property 'host'`,
  );
});

test('a number is not its text, nor a list its item', () => {
  expect(shortfallOf('{"a": "1"}', 'json', { values: { a: 1 } })).toBe('does not have a = 1');
  expect(shortfallOf('{"a": [1]}', 'json', { values: { a: 1 } })).toBe('does not have a = 1');
});

test('in XML, one of the elements of a name must have all of the values', () => {
  const xml = '<p><d scope="test"><id>x</id></d><d><id>y</id><v>1</v></d></p>';
  expect(shortfallOf(xml, 'xml', { keys: ['p.d.v'], values: { p: { d: { '@scope': 'test', id: 'x' } } } })).toBeNull();
  expect(shortfallOf(xml, 'xml', { values: { p: { d: { id: 'x', v: 1 } } } })).toMatch(/^does not have p\.d = /);
});

test('several YAML documents are a list', () => {
  expect(shortfallOf('a: 1\n---\nb: 2', 'yaml', { keys: ['0.a', '1.b'] })).toBeNull();
});

const aliasBomb = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join(
  '\n',
);

test.each([
  ['json', '{"a": 1'],
  ['json', ''],
  ['yaml', 'a: 1\na: 2'],
  ['yaml', '# openapi: 3'],
  ['yaml', aliasBomb],
  ['toml', 'a = '],
  ['xml', '<a><b></a>'],
  ['xml', '<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]><a>&x;</a>'],
])('refuses as %s: %j', (format, text) => {
  expect(shortfallOf(text, format, {})).toMatch(`is not ${format.toUpperCase()}: `);
});
