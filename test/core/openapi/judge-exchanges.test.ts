import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { withInspector } from '../../../activities/inspection/inspector.ts';
import { problemOfContract } from '../../../core/openapi/contract.ts';
import { judgeExchanges } from '../../../core/openapi/judge-exchanges.ts';
import type { HttpExchange } from '../../../core/stack/outcome.ts';
import { contract } from '../../support/notes-stack.ts';

const note = '{"id":1,"text":"a","extra":true}';
const exchange = (fields: Partial<HttpExchange> = {}): HttpExchange => ({
  method: 'GET',
  path: '/notes/1?full=a/b',
  request: null,
  status: 200,
  contentType: 'application/json; charset=utf-8',
  response: note,
  ...fields,
});
const documentOf = (paths: object, more = {}) => stringify({ openapi: '3.1.0', paths, ...more });
const answering = (schema: object) => ({
  get: { responses: { 200: { content: { 'application/json': { schema } } } } },
});
const declaring = (path: string, ...statuses: string[]) =>
  documentOf({ [path]: { get: { responses: Object.fromEntries(statuses.map((status) => [status, {}])) } } });
const own = (...texts: string[]) => texts.map((text, index) => ({ path: `${index}.yaml`, text }));
const frozen = JSON.stringify(contract);

test('extra fields are allowed, and the body of an error is free', () => {
  const verdict = judgeExchanges(frozen, null, [exchange(), exchange({ status: 404, response: '<html>' })]);
  expect(verdict).toEqual({ status: 'PASS', detail: '2 exchanges kept to the contract' });
});

test.each([
  [{ method: 'DELETE', path: '/notes/1' }, 'the contract has no DELETE "/notes/1"'],
  [{ path: '/notes/' }, 'the contract has no GET "/notes/"'],
  [{ status: 500 }, 'GET /notes/{id} answered 500, which the contract does not declare'],
  [{ status: null, response: 'socket hang up' }, 'GET /notes/{id} got no answer: socket hang up'],
  [{ response: '{"id":1}' }, "GET /notes/{id} answered 200, where the body must have required property 'text'"],
  [{ response: '{"id":"1","text":"a"}' }, 'GET /notes/{id} answered 200, where "/id" must be integer'],
  [{ response: '', contentType: 'text/plain' }, 'GET /notes/{id} answered 200, with a body that is not JSON'],
])('%j breaks the contract', (fields, detail) => {
  expect(judgeExchanges(frozen, null, [exchange(), exchange(fields)])).toMatchObject({ status: 'FAIL', detail });
});

test('a plain path goes before a template', () => {
  const text = documentOf({ '/notes/{id}': answering({ type: 'object' }), '/notes/all': answering({ type: 'array' }) });
  expect(judgeExchanges(text, null, [exchange({ path: '/notes/all', response: '[]' }), exchange()]).status).toBe(
    'PASS',
  );
});

test("OpenAPI 3.0's schemas, and a response that is a $ref, are understood", () => {
  const { responses } = answering({ type: 'number', nullable: true, minimum: 0, exclusiveMinimum: true }).get;
  const paths = { '/n': { get: { responses: { '2XX': { $ref: '#/components/responses/200' } } } } };
  const text = documentOf(paths, { openapi: '3.0.3', components: { responses } });
  const statuses = ['null', '1', '0'].map(
    (response) => judgeExchanges(text, null, [exchange({ path: '/n', response })]).status,
  );
  expect(statuses).toEqual(['PASS', 'PASS', 'FAIL']);
});

test("the submission's documents count together, with their own names for parameters", () => {
  const documents = own(declaring('/notes/{noteId}', '200'), 'just: settings', declaring('/notes/{n}', '404'));
  expect(judgeExchanges(frozen, documents, [exchange(), exchange({ status: 404 })]).status).toBe('PASS');
});

test.each([
  ['a default', declaring('/notes/{id}', 'default'), 'does not declare 200 for GET /notes/{id}'],
  ['a range', declaring('/notes/{id}', '2XX'), 'does not declare 200'],
  ['a path that fits everything', declaring('/{a}/{b}', '200'), 'does not declare 200'],
  ['a comment', `# ${frozen}`, '"0.yaml" is neither YAML nor JSON'],
  [
    'a $ref that goes round',
    documentOf({ '/notes/{id}': { $ref: '#/paths/~1notes~1%7Bid%7D' } }),
    'does not declare 200',
  ],
])('%s declares nothing', (_, text, detail) => {
  expect(judgeExchanges(frozen, own(text), [exchange()])).toMatchObject({
    status: 'FAIL',
    detail: expect.stringContaining(detail),
  });
});

test.each([
  ['swagger: "2.0"\npaths: {}', 'is not an OpenAPI 3 document'],
  [documentOf({}), 'declares no operation'],
  [documentOf({ '/a': answering({ $ref: 'other.yaml#/Note' }) }), 'cannot be used for the 200 of GET /a'],
  [documentOf({ '/a': answering({ type: 'text' }) }), 'cannot be used for the 200 of GET /a'],
])('the contract %j is refused', (text, problem) => {
  expect(problemOfContract(text)).toContain(problem);
});

test('a document that multiplies itself is not expanded', () => {
  const layers = Array.from(
    { length: 30 },
    (_, index) => `l${index + 1}: &l${index + 1} [*l${index}, *l${index}, *l${index}]`,
  );
  const verdict = judgeExchanges(frozen, own(['l0: &l0 a', ...layers].join('\n')), [exchange()]);
  expect(verdict.detail).toContain('is neither YAML nor JSON');
});

test("a response that makes the contract's pattern backtrack uses up the inspector, and not the worker", async () => {
  const text = documentOf({ '/notes/{id}': answering({ type: 'string', pattern: '^(a+)+$' }) });
  const hostile = exchange({ response: `"${'a'.repeat(60)}b"` });
  const judging = withInspector(1, (ask) => ask('the exchanges', 'judgeExchanges', text, null, [hostile]));
  await expect(judging).rejects.toThrow('processor time ran out');
});
