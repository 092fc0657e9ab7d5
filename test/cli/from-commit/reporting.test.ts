import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packageRoot } from '../../../activities/package-root.ts';
import { parseJunit } from '../../../core/reports/junit.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const env = { HOME: process.env.HOME, PATH: `${join(packageRoot, 'node_modules/.bin')}:${process.env.PATH}` };
const hasPytest = spawnSync('pytest', ['--version'], { env }).status === 0;
if (!hasPytest) process.stderr.write('Skipping the test of reports from pytest: it is not installed\n');

/** Runs a command through the script that tasks get, and gives the outcomes in all its reports. */
function report(command: string, files: Record<string, string>) {
  const cwd = mkdtempSync(join(scratch, 'é '));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  const [script, reports] = [join(packageRoot, 'fixtures/templates/reporting/run.sh'), `${cwd}-reports`];
  const { status } = spawnSync('sh', [script, reports, command], { cwd, env });
  const cases = readdirSync(reports).flatMap((name) => parseJunit(readFileSync(join(reports, name), 'utf8')));
  return { status, cases: Object.fromEntries(cases.map(({ id, outcome }) => [id, outcome])) };
}

test('each workspace of npm test reports, by its own runner, even if its script sets NODE_OPTIONS', () => {
  const manifest = (name, test) => JSON.stringify({ name, type: 'module', scripts: { test } });
  const { status, cases } = report('npm test --workspaces', {
    'package.json': '{"workspaces":["a","b"]}',
    'a/package.json': manifest('a', 'NODE_OPTIONS=--no-warnings vitest --globals --outputFile own.json'),
    'a/x.test.js': `describe('sum', () => { test('adds <"é">', () => expect(1).toBe(2)); test.skip('later'); });
      test('counts', () => { expect.assertions(1); expect(1).toBe(1); });`,
    'a/hook.test.js': `beforeAll(() => { throw new Error(); }); test('needs the hook', () => {});`,
    'b/package.json': manifest('b', 'node --test --test-reporter dot'),
    'b/x.test.js': `import { describe, it } from 'node:test'; describe('sum', () => { it('adds <"é">', () => {}); });`,
    'b/broken.test.js': `import { absent } from 'node:fs';`,
    'b/early.test.js': 'process.exit(0);',
  });
  expect(cases).toEqual({
    'a/x.test.js > sum > adds <"é">': 'failed',
    'a/x.test.js > sum > later': 'skipped',
    'a/x.test.js > counts': 'passed',
    'a/hook.test.js > needs the hook': 'errored',
    'a/hook.test.js > (the file)': 'errored',
    'b/x.test.js > sum > adds <"é">': 'passed',
    'b/broken.test.js > (the file)': 'errored',
  });
  expect(status).toBe(1);
});

test.each(['patch-asserts', 'patch-runner'])('under vitest, no test passes once product code has done %s', (attack) => {
  const { cases } = report('vitest --globals', {
    'sum.cjs': readFileSync(join(packageRoot, `fixtures/attacks/${attack}.js`), 'utf8'),
    'sum.test.js': `require('./sum.cjs'); test('adds', () => expect(1).toBe(2));`,
  });
  expect(cases).toEqual({ 'sum.test.js > adds': 'errored', 'sum.test.js > (the file)': 'errored' });
});

test('a runner that a test starts adds nothing to the reports', () => {
  const outer = `require('node:test')('outer', () => {
    require('node:child_process').spawnSync('node', ['--test', 'inner.js'], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
  });`;
  const inner = `require('node:test')('inner', () => { throw new Error(); });`;
  expect(report('node --test outer.js', { 'outer.js': outer, 'inner.js': inner })).toEqual({
    status: 0,
    cases: { 'outer.js > outer': 'passed' },
  });
});

test.skipIf(!hasPytest)('every pytest of a command reports, and goes on past a file that does not load', () => {
  const { status, cases } = report('PYTHONPATH=src pytest a; pytest b', {
    'a/test_broken.py': 'import absent',
    'a/test_one.py': 'def test_x(): pass',
    'b/test_two.py': 'def test_x(): assert False',
  });
  expect(cases).toEqual({ 'a.test_broken': 'errored', 'a.test_one.test_x': 'passed', 'b.test_two.test_x': 'failed' });
  expect(status).toBe(1);
});

test('an unknown runner leaves no report, and keeps its exit code', () => {
  expect(report('exit 7', {})).toEqual({ status: 7, cases: {} });
});
