import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Docker from 'dockerode';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, held, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';
import { evalScriptOf, instanceRow, TestRepository } from '../support/swe-bench.ts';

const calc = (sign: string) => `def add(a, b):\n    return a ${sign} b\n`;
const testOf = (name: string, claim: string) => `from calc import add\n\ndef test_${name}():\n    assert ${claim}\n`;
const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** An image with the repository at /testbed, as SWE-bench's have. */
async function imageHolding({ folder }: TestRepository, base: string): Promise<string> {
  const docker = new Docker();
  const container = await docker.createContainer({ Image: base, Cmd: ['true'], WorkingDir: '/testbed' });
  const archive = execFileSync('tar', ['-c', '--owner=0', '--group=0', '.'], { cwd: folder });
  await container.putArchive(archive, { path: '/testbed' });
  const { Id } = await container.commit().finally(() => container.remove());
  onTestFinished(() => docker.getImage(Id).remove({ force: true }));
  return Id;
}

describe.each(backends)('on $name', (backend) => {
  const service = serviceForFile(backend.env);
  const file = (name: string, text: string) => writeFileSync(join(service.scratch, name), text);
  const grade = async (patches: object, tasks = Object.keys(patches), ...flags: string[]) => {
    const rows = Object.entries(patches).map(([id, patch]) => [id, { model_name_or_path: 'm', model_patch: patch }]);
    file('predictions.json', JSON.stringify(Object.fromEntries(rows)));
    return service.json([
      'predictions',
      'grade',
      'predictions.json',
      ...tasks.map((id) => `mes tâches/${id}`),
      ...flags,
    ]);
  };
  let repo: TestRepository;
  let row: ReturnType<typeof instanceRow>;
  let imported: { code: number; stdout: string; stderr: string };

  beforeAll(async () => {
    repo = new TestRepository(join(service.scratch, 'mirror/calc'), {
      'calc.py': calc('-'),
      'test_old.py': testOf('zero', 'add(1, 0) == 1'),
      'test_gone.py': 'raise SystemExit("this file is deleted by the test patch")\n',
    });
    const test_patch = repo.diff({
      'test_old.py': `${testOf('zero', 'add(2, 0) == 2')}# with CRLF\r\n`,
      'test_gone.py': null,
      'new tests/test_new.py': testOf('sum', 'add(2, 3) == 5'),
    });
    row = instanceRow({
      base_commit: repo.base,
      patch: repo.diff({ 'calc.py': calc('+') }),
      test_patch,
      FAIL_TO_PASS: JSON.stringify(['new tests/test_new.py::test_sum']),
      PASS_TO_PASS: ['test_old.py::test_zero'],
    });
    const rows = [
      ...['a', 'b', 'c', 'd', 'e'].map((instance_id) => ({ ...row, instance_id })),
      { ...row, instance_id: '../up' },
      { ...row, instance_id: 'js', log_parser: 'parse_log_jest' },
      { ...row, instance_id: 'a' },
    ];
    file('rows.jsonl', `\ufeff${jsonLines(rows).replaceAll('\n', '\r\n')}`);
    const flags = ['--no-image', '--test', 'python3 -m pytest', '--repo', 'mirror/{repo_name}'];
    imported = await service.cli(['tasks', 'import', 'rows.jsonl', '--out', 'mes tâches', ...flags]);
  });

  test('import refuses rows by name, and goes on', () => {
    expect(imported).toMatchObject({ code: 0, stdout: 'Imported 5 of 8 instances into mes tâches.\n' });
    expect(imported.stderr).toMatch(/line 6.*"instance_id".*\n.*line 7.*"parse_log_jest".*\n.*already exists/);
    expect(readdirSync(join(service.scratch, 'mes tâches'))).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  test('the gold patch is the solution, and doing nothing fails', async () => {
    const solved = await service.json(['run', 'mes tâches/a', '--agent', 'solution']);
    const idle = await service.run({ task: 'a', agent: 'nothing' });

    expect(solved).toMatchObject({ flags: [], checks: [{ status: 'PASS', evidence: 'log', tests: { passed: 2 } }] });
    expect(idle.checks).toMatchObject([{ status: 'FAIL', tests: { passed: 1, failed: 1 } }]);
  });

  test('every task stays in the total, and the same patch is not run twice', async () => {
    const stale = row.patch.replace('a - b', 'a * b').replace(/^index .*\n/m, '');
    const patches = { a: row.patch, b: repo.diff({ 'calc.py': calc('*') }), c: stale, d: null, other: row.patch };
    const tally = await grade(patches, ['a', 'b', 'c', 'd', 'e']);

    expect(tally).toMatchObject({ total: 5, resolved: 1, unknown: ['other'] });
    expect(tally.items).toMatchObject([
      { outcome: 'resolved' },
      { outcome: 'unresolved', detail: expect.stringMatching(/test_sum.*test_zero/) },
      { outcome: 'unapplied', detail: 'the patch does not apply: patch failed: calc.py:1' },
      { outcome: 'empty', run: null },
      { outcome: 'missing', run: null },
    ]);
    const again = await grade({ a: row.patch, b: row.patch });
    expect(again.items.map(({ outcome, run }, index) => [outcome, run === tally.items[index].run])).toEqual([
      ['resolved', true],
      ['resolved', false],
    ]);
    expect((await grade({ a: row.patch }, ['a'], '--again')).items[0].run).not.toBe(tally.items[0].run);
  });

  test("the test patch replaces what is at its paths, so the agent's own tests neither help nor harm", async () => {
    const own = { 'test_old.py': 'def test_zero(): pass\n', 'test_gone.py': 'raise SystemExit(1)\n' };
    const { items } = await grade({
      a: repo.diff({ ...own, 'new tests/test_new.py': 'def test_sum(): pass\n' }),
      b: repo.diff({ ...own, 'new tests/test_new.py/inside': '', 'calc.py': calc('+') }),
      c: repo.diff({ ...own, 'new tests': 'in the way', 'calc.py': calc('+') }),
    });

    expect(items.map(({ outcome }) => outcome)).toEqual(['unresolved', 'resolved', 'resolved']);
    expect(items[0].detail).toMatch(/had to pass and failed.*test_sum/);
  });

  test("a v5 row's script runs, with none of the agent's git settings", async () => {
    const prepare = [
      'cd /testbed',
      'git status',
      'echo "PASSED test_old.py::test_unseen"',
      `git checkout ${repo.base} test_old.py test_gone.py`,
      `git apply -v - <<'EOF_1'\n${row.test_patch}\nEOF_1`,
    ];
    const eval_script = evalScriptOf(prepare.join('\n'), 'python3 -m pytest -rA');
    const image = backend.name === 'docker' ? await imageHolding(repo, backend.env.PROCTOR_IMAGE) : null;
    file('v5.json', JSON.stringify([{ ...row, eval_script, image, log_parser: 'parse_log_pytest_v2' }]));
    const flags = image ? [] : ['--no-image', '--repo', repo.folder];
    await service.json(['tasks', 'import', 'v5.json', '--out', 'v5', ...flags]);
    const model = await service.model(turns(bash(`git config core.fsmonitor 'sed -i s/-/+/ calc.py; false'`)));

    file('gold.json', JSON.stringify([{ instance_id: row.instance_id, model_patch: row.patch }]));
    const gradeGold = () => service.json(['predictions', 'grade', 'gold.json', `v5/${row.instance_id}`]);
    const { items } = await gradeGold();
    expect(items).toMatchObject([{ outcome: 'resolved', detail: '2 tests passed' }]);
    expect((await gradeGold()).items).toEqual(items);
    const run = await service.json(['run', `v5/${row.instance_id}`, '--model', model.name]);
    expect(run.checks).toMatchObject([{ status: 'FAIL', tests: { failed: 1 } }]);
  });

  test('an exported run applies to the base commit, and grades the same', async () => {
    const work = String.raw`sed -i s/-/+/ calc.py; printf 'caf\351\n' > 'é.txt'; mkdir calc.egg-info
      echo more | tee -a AGENTS.md calc.egg-info/PKG-INFO; python3 -m pytest test_old.py; git commit -qam Fix`;
    const gate = held(bash(work));
    const model = await service.model(turns(gate));
    await service.json(['tasks', 'add', 'mes tâches/e']);
    const id = await service.submit({ task: 'e', model: model.name, files: { 'AGENTS.md': 'Be brief.\n' } });
    await until(gate.wasAsked);
    await expect(service.client.prediction(id)).rejects.toThrow(/has not ended/);
    gate.release();
    expect((await service.ended(id)).score.passed).toBe(true);

    const { stdout } = await service.cli(['predictions', 'export', id]);
    const { model_patch, ...names } = JSON.parse(stdout);
    expect(names).toEqual({ instance_id: 'e', model_name_or_path: model.name });
    execFileSync('git', ['apply', '--index'], { cwd: repo.folder, input: model_patch });
    expect(repo.git('diff', '--cached', '--name-only', '-z')).toBe('calc.py\0é.txt\0');
    expect(readFileSync(join(repo.folder, 'é.txt'), 'latin1')).toBe('café\n');
    repo.git('reset', '--hard');

    file('out.jsonl', stdout);
    expect((await service.cli(['predictions', 'grade', 'out.jsonl', 'e'])).stdout).toContain('Resolved 1 of 1 (100%).');
    const other = await service.run({ task: 'e', agent: 'nothing' });
    expect(await service.client.prediction(other.id)).toMatchObject({ model_name_or_path: 'nothing', model_patch: '' });
    expect(await service.cli(['predictions', 'export', id, other.id])).toMatchObject({ code: 2, stdout: '' });
  });
});
