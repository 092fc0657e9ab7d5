import { stringify as toToml } from 'smol-toml';

export const hiddenTest = `const assert = require('node:assert');
const { test } = require('node:test');
const { sum } = require(process.cwd() + '/sum.js');

test('adds', () => assert.strictEqual(sum(1, 2), 3));
`;

export const runTests =
  'node --test --test-reporter=junit --test-reporter-destination=/logs/verifier/report.xml /tests/*.test.js';

/** The files of a sound task, with changes to its one check, its task.toml's tables and its files. */
export function smallTask({ check = {}, proctor = {}, tables = {}, files = {} } = {}): Record<string, string> {
  const tests = { id: 'tests', kind: 'tests', run: runTests, report: '/logs/verifier/report.xml', require: ['adds'] };
  return {
    'task.toml': toToml({ ...tables, proctor: { checks: [{ ...tests, ...check }], ...proctor } }),
    'instruction.md': 'sum() gives wrong results. Fix it.\n',
    'workspace/sum.js': 'exports.sum = (first, second) => first - second;\n',
    'solution/solve.sh': "#!/bin/sh\necho 'exports.sum = (first, second) => first + second;' >sum.js\n",
    'tests/sum.test.js': hiddenTest,
    ...files,
  };
}
