import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import which from 'which';
import { patchingFiles } from '../../../core/swe-bench/apply-patch.ts';
import { modelPatch } from '../../../core/swe-bench/model-patch.ts';
import { patchPaths } from '../../../core/swe-bench/patch-paths.ts';
import { TestRepository } from '../../support/swe-bench.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));
const repository = (files) => new TestRepository(mkdtempSync(join(scratch, 'repo-')), files);

const letters = (changes = {}) => [...'abcdefghijklmnop'].map((letter) => `${changes[letter] ?? letter}\n`).join('');

test("a diff's paths are those that git names", () => {
  const repo = repository({ 'old name': letters(), gone: 'x\n', 'q.sql': '-- a/comment\n\n', 'a b/c': '1' });
  const added = { 'new name': letters(), 'é "q"\t.py': '', 'x b/empty': '', 'pic.png': Buffer.of(0, 1) };
  const changes = { ...added, 'old name': null, gone: null, 'q.sql': '++ b/other\n\n', 'a b/c': '2' };

  expect(patchPaths(repo.diff(changes)).sort()).toEqual(Object.keys(changes).sort());
});

describe('a patch', () => {
  function apply(repo, patch) {
    const folder = mkdtempSync(join(scratch, 'solution-'));
    for (const { path, content } of patchingFiles(patch)) writeFileSync(join(folder, path), content);
    const { status } = spawnSync('bash', [join(folder, 'solve.sh')], { cwd: repo.folder });
    const changed = repo.git('status', '--porcelain').match(/\S+$/gm);
    return { applied: status === 0, changed, text: readFileSync(join(repo.folder, 'f'), 'utf8') };
  }
  const hasPatch = which.sync('patch', { nothrow: true }) !== null;
  const withoutBlobs = (patch) => patch.replace(/^index .*\n/gm, '');

  test('keeps CRLF and a missing last newline', () => {
    const repo = repository({ f: 'a\r\nb' });
    expect(apply(repo, repo.diff({ f: 'a\r\nc' }))).toEqual({ applied: true, changed: ['f'], text: 'a\r\nc' });
  });

  test('whose context has changed is merged three ways', () => {
    const repo = repository({ f: letters() });
    const patch = repo.diff({ f: letters({ h: 'H' }) });
    repo.write({ f: letters({ e: 'E' }) }).commit();

    expect(apply(repo, patch)).toEqual({ applied: true, changed: ['f'], text: letters({ e: 'E', h: 'H' }) });
  });

  test.runIf(hasPatch)('with wrong context is applied with fuzz, if the patch program is there', () => {
    const repo = repository({ f: letters() });
    const patch = withoutBlobs(repo.diff({ f: letters({ h: 'H' }) })).replace('\n e\n', '\n wrong\n');

    expect(apply(repo, patch)).toEqual({ applied: true, changed: ['f'], text: letters({ h: 'H' }) });
  });

  test.runIf(hasPatch)('may repeat a change that the image has, if the patch program is there', () => {
    const repo = repository({ f: letters(), 'tox.ini': 'pytest\n' });
    const patch = repo.diff({ f: letters({ h: 'H' }), 'tox.ini': 'pytest -rA\n' });
    repo.write({ 'tox.ini': 'pytest -rA\n' });

    expect(apply(repo, patch)).toEqual({ applied: true, changed: ['f', 'tox.ini'], text: letters({ h: 'H' }) });
  });

  test('that applies only in part changes nothing', () => {
    const repo = repository({ f: letters(), g: 'one\n' });
    const patch = repo.diff({ f: letters({ h: 'H' }), g: 'two\n', new: 'x\n' });
    repo.write({ g: 'three\n' }).commit();

    expect(apply(repo, patch)).toEqual({ applied: false, changed: null, text: letters() });
  });
});

test('an exported patch has no litter, survives JSON, and gives the same bytes', async () => {
  const work = {
    'latin.py': Buffer.from('caf\xe9\n2\n', 'latin1'),
    'é.py': Buffer.from('\ufeffé\rdiff --git a/b b/b\r\n'),
    'pic.png': Buffer.of(0, 255),
  };
  const litter = { 'a/__pycache__/m.pyc': 'x', 'm.egg-info/SOURCES.txt': 'x', 'AGENTS.md': 'changed' };
  const repo = repository({ 'latin.py': Buffer.from('caf\xe9\n1\n', 'latin1') });
  const last = repo.write({ ...work, ...litter }).commit();
  const read = async ({ asBinary }) => {
    const settings = asBinary ? ['-c', 'diff.default.binary=true'] : [];
    return execFileSync('git', [...settings, 'diff-tree', '-r', '-p', '--binary', repo.base, last], {
      cwd: repo.folder,
    });
  };
  const patch = JSON.parse(JSON.stringify(await modelPatch({ read, added: ['AGENTS.md'] })));

  repo.git('checkout', '-q', repo.base);
  execFileSync('git', ['apply', '--index'], { cwd: repo.folder, input: patch, stdio: 'pipe' });
  expect(repo.git('ls-files', '-z').split('\0').filter(Boolean).sort()).toEqual(Object.keys(work).sort());
  for (const [path, bytes] of Object.entries(work)) expect(readFileSync(join(repo.folder, path))).toEqual(bytes);
  expect(patch).toContain('+\ufeffé');
});
