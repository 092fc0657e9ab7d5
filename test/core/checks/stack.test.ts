import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { inGradingOrder } from '../../../core/checks/check-definition.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { checks } from '../../support/notes-stack.ts';

const stack = { port: 8080, images: ['node:22'] };
const parse = (proctor: object, rest = {}) => parseTaskFile(stringify({ ...rest, proctor }), 'task.toml');

test('an openapi check, and whatever needs it, comes after every http check', () => {
  const declared = [{ ...checks.up, needs: ['api'] }, checks.api, checks.keeps];
  expect(inGradingOrder(parse({ stack, checks: declared }).checks)).toEqual(['keeps', 'api', 'up']);
});

test.each([
  [{ checks: [checks.up] }, 'check "up" needs "proctor.stack", which is missing'],
  [{ stack: { images: ['node:22'] }, checks: [checks.keeps] }, 'check "keeps" needs "proctor.stack.port"'],
  [{ stack, checks: [checks.ready] }, 'check "ready" needs "proctor.stack.ready"'],
  [{ stack: { port: 8080 } }, 'allows no image'],
  [{ stack, checks: [{ ...checks.ready, healthy: 2 }] }, 'make them two checks'],
  [{ stack, checks: [{ ...checks.keeps, scenario: '../solution/a.mjs' }] }, 'must be a path relative to tests/'],
  [{ stack, checks: [{ ...checks.api, scenario: 'keeps.py' }] }, 'must be a JavaScript module'],
  [{ stack, checks: [checks.api, { ...checks.keeps, needs: ['api'] }] }, 'can never run'],
])('%j is refused', (proctor, message) => {
  expect(() => parse(proctor)).toThrow(message);
});

test('a stack needs a verifier that grades a snapshot', () => {
  expect(() => parse({ stack }, { verifier: { environment_mode: 'shared' } })).toThrow(
    '"proctor.stack" cannot be honoured',
  );
});
