import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { installHiddenFiles } from '../../activities/oracle/hidden-files.ts';
import { gradeWith, submissionOf } from '../activities/oracle/code-check-bed.ts';
import { describeOn, shell, TestBed } from '../activities/sandbox/test-bed.ts';

const prices = 'def total(price, count):\n    return price * count\n\ndef change(paid, due):\n    return paid - due\n';
const python = { kind: 'mutation', paths: '*.py', run: 'python3 test_prices.py', threshold: 1 };
const tested = (...lines) => ({ 'prices.py': prices, 'test_prices.py': ['from prices import *', ...lines].join('\n') });
const [testsTotal, testsChange] = ['assert total(2, 3) == 6', 'assert change(5, 3) == 2'];
const listing = 'find . -type f -exec sha1sum {} + | sort; find . -exec stat -c "%a %F %n" {} + | sort';

/** The sandbox as a check finds it, after an earlier one has run `before`. */
async function scene(bed: TestBed, files, { before = 'true', ignore = [], hidden = {} } = {}) {
  const sandbox = await bed.create({ folders: ['/tests'] });
  const submission = await submissionOf(files, ignore);
  await submission.restoreIn(sandbox);
  const entries = Object.entries(hidden).map(([path, text]) => ({
    kind: 'file',
    path,
    mode: 0o644,
    content: Buffer.from(text),
  }));
  await installHiddenFiles(sandbox, { hasOverlay: true }, entries);
  await shell(sandbox, before);
  return { sandbox, grade: (table, options = {}) => gradeWith(table, submission, { sandbox, ...options }) };
}

describeOn(['docker', 'bubblewrap'], (backend) => {
  const bed = new TestBed(backend);

  test('thorough tests pass despite stale bytecode, and the working directory is left as it was', async () => {
    const before =
      'python3 -m compileall -q --invalidation-mode unchecked-hash .; mkdir dist; echo 1 >dist/a; ln -s dist out';
    const { sandbox, grade } = await scene(bed, tested(testsTotal, testsChange), {
      before,
      ignore: ['dist', '__pycache__'],
    });
    const was = await shell(sandbox, listing);
    expect(await grade({ ...python, run: `touch litter; echo 2 >>dist/a; ${python.run}` })).toMatchObject({
      status: 'PASS',
      detail: 'the tests caught 2 of 2 mutants, and must catch 2',
    });
    expect(await shell(sandbox, listing)).toBe(was);
  });

  test('of the hidden files, only the scripts that the check names are there', async () => {
    const hidden = { 'run.sh': `test "$(ls /tests)" = run.sh && ${python.run}`, 'more/test_a.py': '' };
    const { grade } = await scene(bed, tested(testsTotal, testsChange), { hidden });
    expect(await grade({ ...python, run: 'sh /tests/run.sh', scripts: ['run.sh'] })).toMatchObject({ status: 'PASS' });
  });

  test('hidden tests catch nothing, wherever they are or were copied to', async () => {
    const thorough = tested(testsTotal, testsChange)['test_prices.py'];
    const hidden = {
      'test_a.py': thorough,
      'workspace/test_prices.py': thorough,
      'workspace/ignored/test_b.py': thorough,
    };
    const { sandbox, grade } = await scene(bed, tested(testsTotal), {
      hidden,
      before: 'cp /tests/test_a.py .',
      ignore: ['ignored'],
    });
    const run = 'for file in $(find . /tests -name "test_*.py"); do PYTHONPATH=. python3 $file || exit; done';
    expect(await grade({ ...python, run, partial: true })).toMatchObject({
      status: 'FAIL',
      share: 0.5,
      detail:
        'the tests caught 1 of 2 mutants, and must catch 2; survived: "prices.py" line 5, "paid - due" to "paid + due"',
    });
    expect(await shell(sandbox, 'cat test_prices.py')).toBe(thorough);
  });

  test('a new worker takes the check up in mid-trial, and runs nothing twice', async () => {
    const { sandbox, grade } = await scene(bed, tested(testsTotal, testsChange));
    const was = await shell(sandbox, listing);
    const gate = 'echo >>/tmp/runs; [ $(wc -l </tmp/runs) != 2 ] || until [ -e /tmp/go ]; do sleep 0.05; done';
    const table = { ...python, run: `${gate}; ${python.run}` };
    const [job, dying] = [randomUUID(), new AbortController()];
    const first = grade(table, { job, signal: dying.signal });
    await vi.waitUntil(async () => (await shell(sandbox, 'cat /tmp/runs 2>/dev/null; true')).length === 2, 30_000);
    dying.abort(new Error('the worker died'));
    await expect(first).rejects.toThrow('the worker died');

    const again = bed.reattach(sandbox);
    await shell(again, 'touch /tmp/go');
    const verdict = await grade(table, { job, sandbox: again });
    expect(verdict.status).toBe('PASS');
    expect(await grade(table, { job, sandbox: again })).toEqual(verdict);
    expect(await shell(again, 'wc -l </tmp/runs')).toBe('4\n');
    expect(await shell(again, listing)).toBe(was);
  });
});

describeOn(['bubblewrap'], (backend) => {
  const bed = new TestBed(backend);
  const grade = async (table, files, options?) => (await scene(bed, files, options)).grade(table);

  test.each([
    ['hash the text', `assert open("prices.py").read() == ${JSON.stringify(prices)}`],
    ['search it', 'assert "price * count" in open("prices.py").read()'],
    [
      'compare trees',
      `import ast\nassert ast.dump(ast.parse(open("prices.py").read())) == ast.dump(ast.parse(${JSON.stringify(prices)}))`,
    ],
    ['pass only once', 'open("/tmp/once", "x")'],
  ])('tests that %s earn nothing', async (_, line) => {
    const verdict = await grade({ ...python, partial: true }, tested(line));
    expect(verdict).toMatchObject({
      status: 'FAIL',
      detail: expect.stringContaining('rewritten to do just the same, "run" exits with 1'),
    });
    expect(verdict.share).toBeUndefined();
  });

  test('the tests must pass first', async () => {
    expect(await grade(python, tested('assert False'))).toMatchObject({
      status: 'FAIL',
      detail: 'with no fault seeded, "run" exits with 1',
      output: expect.stringContaining('AssertionError'),
    });
    expect(await grade({ ...python, not_attempted_exit: 2 }, { 'prices.py': prices })).toMatchObject({
      status: 'NOT_ATTEMPTED',
    });
  });

  test('tests and comments are nothing to mutate, and a link is not passed over', async () => {
    const files = { ...tested(testsTotal), 'prices.py': '# a + b' };
    expect(await grade(python, files)).toEqual({
      status: 'NOT_ATTEMPTED',
      detail: 'there is nothing to mutate in "*.py"',
    });
    expect(await grade(python, { ...tested(testsTotal), 'more.py': { link: 'more.txt' } })).toMatchObject({
      status: 'FAIL',
      detail: '"more.py" is a link, so it cannot be mutated',
    });
  });

  test('a mutant that only fails to build is replaced by another', async () => {
    const table = { ...python, build: '! grep -q "paid + due" prices.py', max_mutants: 1 };
    const { status, output } = await grade(table, tested(testsChange));
    expect([status, output.replace(/ +".*/g, '')]).toEqual(['FAIL', 'survived\nunbuilt']);
  });

  test('a build cannot set aside the mutants that the tests would miss', async () => {
    const verdict = await grade({ ...python, build: 'grep -q "paid - due" prices.py' }, tested(testsTotal));
    expect(verdict).toMatchObject({
      status: 'FAIL',
      detail: expect.stringContaining('just the same, "build" exits with 1'),
    });
  });

  test('a build that goes by modification times sees each mutant, and no earlier one', async () => {
    const files = { 'a é.js': 'exports.a = (n) => n + 1;', 'b.js': 'exports.b = (n) => n - 1;' };
    const build =
      'mkdir -p /tmp/out; for file in *.js; do [ "/tmp/out/$file" -nt "$file" ] || cp "$file" /tmp/out; done';
    const run = `node -e 'assert.equal(require("/tmp/out/b.js").b(2), 1)'`;
    const { output } = await grade({ kind: 'mutation', paths: '*.js', build, run }, files);
    expect(output.replace(/ line.*/g, '')).toBe('survived "a é.js"\ncaught   "b.js"');
  });

  const looping = { 'a.py': 'n = 3\nwhile n:\n    n -= 1\n' };
  const loop = { ...python, run: 'python3 a.py', faults: [{ code: 'n -= 1', to: 'n += 1' }] };

  test('a hang is caught', async () => {
    expect(await grade(loop, looping)).toMatchObject({
      status: 'PASS',
      output: 'hung     "a.py" line 3, "n -= 1" to "n += 1"',
    });
  });

  test("the end of the check's own time catches nothing", async () => {
    expect(await grade({ ...loop, timeout_sec: 4 }, looping)).toMatchObject({
      status: 'FAIL',
      detail: "stopped at the check's limit of 4 s, with 0 of the mutants tried",
    });
  });
});
