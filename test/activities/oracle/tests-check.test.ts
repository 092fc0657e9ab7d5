import { beforeAll, expect, test, vi } from 'vitest';
import type { Sandbox } from '../../../activities/sandbox/sandbox.ts';
import { describeOn, shell, TestBed } from '../sandbox/test-bed.ts';
import { gradeIn, write } from './grading-bed.ts';

const junit = (name: string) => `<testsuite><testcase name="${name}"/></testsuite>`;

describeOn(['bubblewrap', 'docker'], (backend) => {
  const bed = new TestBed(backend);
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create({ folders: ['/logs/verifier'] });
  });

  test('reads every match of a glob, each in its own format, and none that was there before', async () => {
    await write(sandbox, '/app', { 'out/old/planted.xml': junit('planted'), 'out/notes.txt': 'kept' });
    const run = `test -f out/notes.txt && mkdir 'out/é b' && echo '${junit('a')}' > 'out/é b/1.xml' &&
      printf 'ok 1 - b\\n1..1\\n' > out/2.tap`;

    expect(await gradeIn(sandbox, { run, report: 'out/**/*.{xml,tap}' })).toMatchObject({
      status: 'PASS',
      cases: Object.entries({ b: 'passed', a: 'passed' }),
    });
  });

  test.each([
    ['/logs/verifier/new/r.xml', 'true', '/logs/verifier/new/r.xml was not written'],
    ['r.xml', ': > r.xml', '/app/r.xml is empty'],
    ['/logs/verifier/*.xml', 'true', 'no file matches /logs/verifier/*.xml'],
    ['cut/*.xml', `echo '${junit('a')}' > cut/1.xml; echo '<testsuite>' > cut/2.xml`, '2.xml cannot be read'],
    ['many/*', 'cd many; touch $(seq 2001)', 'over 2000 files match many/*'],
    ['big/*', 'cd big; truncate -s 9M 1 2', 'big/* is over 16 MiB'],
  ])('has no results from %s after %s', async (report, run, cause) => {
    expect(await gradeIn(sandbox, { run, report })).toMatchObject({
      status: 'FAIL',
      reason: 'no-results',
      detail: expect.stringContaining(cause),
    });
  });

  test("reads a log from the command's output, and marks it", async () => {
    const check = { run: 'echo PASSED t.py::a', format: 'pytest-log', fail_to_pass: ['t.py::a'] };
    expect(await gradeIn(sandbox, check)).toMatchObject({ status: 'PASS', evidence: 'log' });
  });

  test('after a restart in mid-check, the command is not run again and its report is kept', async () => {
    const run = `echo '${junit('a')}' > once/r.xml; echo ran >> runs; until [ -e go ]; do sleep 0.05; done`;
    const check = { run, report: 'once/*.xml' };
    const worker = new AbortController();
    const first = gradeIn(sandbox, check, 'restarted', worker.signal).catch(() => 'stopped');
    await vi.waitUntil(async () => (await sandbox.readFile('runs', 100)).kind === 'file', 30_000);
    worker.abort();
    expect(await first).toBe('stopped');

    sandbox = bed.reattach(sandbox);
    await shell(sandbox, 'touch go');

    expect((await gradeIn(sandbox, check, 'restarted')).status).toBe('PASS');
    expect(await shell(sandbox, 'cat runs')).toBe('ran\n');
  });
});
