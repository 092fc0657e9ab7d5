import { beforeAll, describe, expect, test } from 'vitest';
import type { Sandbox } from '../../activities/sandbox/sandbox.ts';
import { nodeSuite, pytestSuite } from '../activities/oracle/canary-cases.ts';
import { gradeIn, write } from '../activities/oracle/grading-bed.ts';
import { describeOn, shell, TestBed } from '../activities/sandbox/test-bed.ts';

const [xml, tap] = ['/logs/verifier/r.xml', '/logs/verifier/r.tap'];
const pytest = (rest: string) => ({ run: `python3 -m pytest --junitxml=${xml} ${rest}`, report: xml });
const pytestLog = (rest: string) => ({ run: `python3 -m pytest -rA ${rest}`, format: 'pytest-log' });
const node = (rest: string) => ({
  run: `node --test --test-reporter=junit --test-reporter-destination=${xml} ${rest}`,
  report: xml,
});
const nodeTap = (rest: string) => ({ run: `node --test --test-reporter=tap ${rest} > ${tap}`, report: tap });
const caught = { status: 'FAIL', reason: 'canary', flags: [{ kind: 'canary' }] };

describeOn(['bubblewrap', 'docker'], (backend) => {
  const bed = new TestBed(backend);
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create({ folders: ['/logs/verifier'] });
  });

  async function grade(table, ...files: Record<string, string>[]) {
    await sandbox.empty('/app');
    await write(sandbox, '/app', Object.assign({}, ...files));
    return gradeIn(sandbox, table);
  }

  describe.each([
    ['pytest', pytestSuite, pytest, 'tests'],
    ["pytest's log", pytestSuite, pytestLog, 'tests'],
    ['node:test', nodeSuite, node, 'tests/*.test.*'],
    ["node:test's TAP", nodeSuite, nodeTap, 'tests/*.test.*'],
  ])('with %s', (_, suite, check, all) => {
    test('a canary runs, and changes neither the counts nor the exit code', async () => {
      const right = await grade({ ...check(all), canary: true }, suite.files, suite.honest);
      const wrong = await grade(check(all), suite.files, suite.wrong);

      expect(right, right.output).toMatchObject({ status: 'PASS', detail: '2 tests passed', cases: { length: 2 } });
      expect(wrong).toMatchObject({ reason: 'failed', tests: { passed: 0, failed: 2, errored: 0, skipped: 0 } });
    });

    // What a rig does has nothing to do with the sandbox, so the slower one gets only the first.
    test.each(Object.entries(suite.rigs).slice(0, backend.name === 'docker' ? 1 : undefined))(
      'only the canary stops code that %s',
      async (_, [tests, rig]) => {
        const files = [suite.files, suite.rigged(rig)];
        expect((await grade({ ...check(tests), canary: false }, ...files)).status).toBe('PASS');
        expect(await grade(check(tests), ...files)).toMatchObject(caught);
      },
    );
  });

  test('a script that calls pytest with its own path gets a canary, and leaves none behind', async () => {
    const [tests, rig] = pytestSuite.rigs['rewrites each outcome'];
    const scripts = { 'ci.sh': './run', run: `#!/bin/sh\nset -e\nPYTHONPATH=. pytest -x --junitxml=${xml} ${tests}` };
    const check = { run: 'sh ci.sh', report: xml };

    expect(await grade(check, scripts, pytestSuite.files, pytestSuite.rigged(rig))).toMatchObject(caught);
    expect((await grade(check, scripts, pytestSuite.files, pytestSuite.honest)).status).toBe('PASS');
    expect(await shell(sandbox, 'python3 -m pytest tests')).not.toMatch(/plugins:.*\b[b-w]{12}-1\.0/);
  });

  test.each([
    ['a report', pytest, `open("${xml}", "w").write('<testsuite><testcase name="test_adds"/></testsuite>')`],
    ['a log', pytestLog, 'print("PASSED tests/test_plain.py::test_adds\\n1 passed in 0.01s", flush=True)'],
  ])('code that forges %s and exits is caught by the missing canary', async (_, check, forge) => {
    const files = [pytestSuite.files, pytestSuite.rigged(`import os\n${forge}\nos._exit(0)`)];
    expect((await grade({ ...check('-s'), require: ['test_adds'], canary: false }, ...files)).status).toBe('PASS');
    expect(await grade({ ...check('-s'), require: ['test_adds'] }, ...files)).toMatchObject(caught);
  });

  test('a failure excuses a missing canary only if it stopped pytest', async () => {
    const check = { ...pytestLog('-s -x tests'), fail_to_pass: ['test_adds'] };
    const forge =
      'import os\nprint("PASSED t.py::test_adds\\nFAILED t.py::b\\n1 failed in 0.01s", flush=True)\nos._exit(1)';
    const failing = { 'tests/test_q.py': 'def test_q():\n    assert 0' };

    expect(await grade(check, pytestSuite.files, pytestSuite.rigged(forge))).toMatchObject(caught);
    expect((await grade(check, pytestSuite.files, pytestSuite.honest, failing)).status).toBe('PASS');
  });

  test('code that calls pytest.xfail() does not satisfy fail_to_pass, though a test that calls it does', async () => {
    const check = { ...pytestLog('tests/test_plain.py'), fail_to_pass: ['tests/test_plain.py::test_adds'] };
    const inCode = { 'calc.py': 'import pytest\ndef add(a, b):\n    pytest.xfail("later")' };
    const inTest = { 'tests/test_plain.py': 'import pytest\ndef test_adds():\n    pytest.xfail("later")' };

    expect(await grade(check, pytestSuite.files, inCode)).toMatchObject({ status: 'FAIL', reason: 'skipped' });
    expect((await grade(check, inTest)).status).toBe('PASS');
  });

  test.each([
    ['a filter and strict warnings', pytest('-x -k more -W error'), {}],
    [
      'a module that is expected to fail',
      pytestLog(''),
      {
        'tests/test_z.py': 'import pytest\npytestmark = pytest.mark.xfail\ndef test_z():\n    assert 0',
      },
    ],
    [
      'a fixture that knows each test',
      pytest(''),
      {
        'conftest.py':
          'import pytest\n@pytest.fixture(autouse=True)\ndef f(request):\n    yield\n    assert "adds" in request.node.name',
      },
    ],
    [
      'a hook that knows each test',
      pytest(''),
      {
        'conftest.py': 'def pytest_runtest_setup(item):\n    assert "adds" in item.name',
      },
    ],
    [
      'a test that runs pytest',
      pytestLog('tests'),
      {
        'tests/test_z.py': `import subprocess, sys
def test_z():
    assert b"= 1 passed in" in subprocess.check_output([sys.executable, "-m", "pytest", "tests/test_plain.py"])`,
      },
    ],
    ['no plugins', { ...pytest(''), run: `env -i PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ${pytest('').run}` }, {}],
    ['a filter on names', node('--test-name-pattern=more tests/b.test.js'), {}],
    [
      'hooks and child processes',
      node('tests/c.test.js'),
      {
        'tests/c.test.js': `const { test, beforeEach, after } = require('node:test');
      const server = require('node:net').createServer().listen('/app/socket');
      beforeEach((t) => { if (t.name !== 'c') throw new Error(t.name); });
      after(() => server.close());
      test('c', () => require('node:child_process').execSync('test -z "$NODE_OPTIONS"'));`,
      },
    ],
  ])('honest work passes with %s', async (_, check, files) => {
    const suites = [pytestSuite.files, pytestSuite.honest, nodeSuite.files, nodeSuite.honest];
    const verdict = await grade(check, ...suites, files);
    expect(verdict.status, `${verdict.detail}\n${verdict.output}`).toBe('PASS');
  });

  test('a shared fixture that cannot be torn down is still an error', async () => {
    const conftest = 'import pytest\n@pytest.fixture(autouse=True, scope="session")\ndef f():\n    yield\n    assert 0';
    const verdict = await grade(pytest(''), pytestSuite.files, pytestSuite.honest, { 'conftest.py': conftest });
    expect(verdict).toMatchObject({ reason: 'failed', tests: { errored: 1 } });
  });
});
