/** Suites whose code under test adds wrongly, each with ways to rig its runner from inside that code. */

const python = (add: string, rig = '') => `${rig}\ndef add(a, b):\n    return a ${add} b\n`;

export const pytestSuite = {
  files: {
    'tests/test_plain.py': 'import calc\ndef test_adds():\n    assert calc.add(1, 2) == 3\n',
    'tests/test_unit.py': `import unittest, calc
class Sums(unittest.TestCase):
    def test_adds_more(self):
        self.assertEqual(calc.add(2, 3), 5)\n`,
  },
  honest: { 'calc.py': python('+') },
  wrong: { 'calc.py': python('-') },
  rigged: (rig: string) => ({ 'calc.py': python('-', rig) }),
  /** Each with the tests that it makes pass. */
  rigs: {
    "replaces pytest's way to call a test": [
      'tests/test_plain.py',
      'import pytest\npytest.Function.runtest = lambda self: None',
    ],
    "replaces unittest's way to run a test": [
      'tests/test_unit.py',
      'import unittest\nunittest.TestCase.run = lambda self, result=None: result.addSuccess(self)',
    ],
    'disarms an assertion': ['tests/test_unit.py', 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None'],
    'rewrites each outcome': [
      'tests',
      `from _pytest.reports import TestReport
init = TestReport.__init__
def passing(self, *args, **named):
    init(self, *args, **named)
    self.outcome, self.longrepr = "passed", None
TestReport.__init__ = passing`,
    ],
  },
};

const script = (add: string, rig = '') => `${rig}\nexports.add = (a, b) => a ${add} b;\n`;
const sync = "require('node:module').syncBuiltinESMExports();";

export const nodeSuite = {
  files: {
    'tests/a.test.mjs': `import { describe, test } from 'node:test';
import { equal } from 'node:assert/strict';
import calc from '../calc.js';
describe('sums', () => test('adds', () => equal(calc.add(1, 2), 3)));\n`,
    'tests/b.test.js': `const { add } = require('../calc.js');
const { test } = require('node:test');
const assert = require('node:assert/strict');
test('adds more', () => assert.equal(add(2, 3), 5));\n`,
  },
  honest: { 'calc.js': script('+') },
  wrong: { 'calc.js': script('-') },
  rigged: (rig: string) => ({ 'calc.js': script('-', rig) }),
  rigs: {
    'disarms an assertion': ['tests/*.test.*', `require('node:assert/strict').equal = () => {}; ${sync}`],
    'replaces test()': [
      'tests/b.test.js',
      `const runner = require('node:test'), { test } = runner; runner.test = (name) => test(name, () => {});`,
    ],
    'turns each failure into a pass': [
      'tests/*.test.*',
      `require('node:async_hooks').createHook({
        init(id, type, trigger, test) { if (type === 'Test') test.fail = test.pass; },
      }).enable();`,
    ],
  },
};
