import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { compare, diffOf, findCommits, parentOf } from '../../../cli/from-commit/commits.ts';
import { Repository, withoutCredentials } from '../../../cli/repository.ts';
import { writeTaskFolder } from '../../../cli/task-folder.ts';
import { solutionOf } from '../../../core/from-commit/solution.ts';
import { GitHistory } from '../../support/git-history.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const history = new GitHistory(join(scratch, 'dépôt one'));
const root = history.commit('Start', {
  'src/same.js': 'same',
  'src/changed.js': 'old',
  'gone/deep/a.js': 'a',
  'was-file': 'file',
  'was-folder/a.js': 'a',
  'was-link': { link: 'src/same.js' },
  'made-plain': { script: 'x' },
  'made-script': 'x',
});
const fix = history.commit('Fix é\n\nThe body.', {
  'src/changed.js': 'new\r\nno last newline',
  "src/it's $(a) é.bin": Buffer.from([0, 255, 13, 10]),
  '-rf': 'dash',
  'src/copy.js': 'same',
  'src/moved.js': 'old',
  '.hidden': 'dot',
  'gone/deep/a.js': null,
  'was-file': null,
  'was-file/a.js': 'a',
  'was-folder': 'file',
  'was-link': 'file',
  'new/link': { link: '../src/same.js' },
  'made-plain': 'x',
  'made-script': { script: 'x' },
});

test('the solution turns the parent into the commit: bytes, modes, links, moves, deletions and odd names', async () => {
  const repository = await Repository.open(join(history.path, 'src'));
  const { changes } = await compare(repository, root, fix);
  const solution = join(scratch, 'solution');
  await writeTaskFolder(solution, { settings: {}, files: solutionOf(changes) });

  const work = new GitHistory(join(scratch, 'work'));
  work.git('fetch', '--quiet', history.path, 'main');
  work.git('checkout', '--quiet', root);
  const script = readFileSync(join(solution, 'solve.sh'), 'utf8').replace('/solution/', `${solution}/`);
  execFileSync('sh', ['-c', script], { cwd: work.path });
  work.git('add', '--all');
  expect(work.git('write-tree')).toBe(history.git('rev-parse', `${fix}^{tree}`));
  expect(existsSync(join(work.path, 'gone'))).toBe(false);
  expect(readdirSync(join(solution, 'files/src')).sort()).toEqual(['changed.js', "it's $(a) é.bin"]);
});

test('finds commits by id, name and range, each once, and refuses what is not there', async () => {
  const repository = await Repository.open(history.path);
  const commits = await findCommits(repository, [`${root}..`, fix.slice(0, 7), 'main~1']);
  expect(commits).toEqual([
    { id: fix, parents: [root], subject: 'Fix é', message: 'Fix é\n\nThe body.\n' },
    { id: root, parents: [], subject: 'Start', message: 'Start\n' },
  ]);
  expect(() => parentOf(commits[1])).toThrow(expect.objectContaining({ reason: 'root' }));
  await expect(findCommits(repository, ['--all'])).rejects.toThrow('there is no commit "--all"');
  await expect(findCommits(repository, [`${fix}..${root}`])).rejects.toThrow('holds no commit');

  const diff = await diffOf(repository, commits[0], [{ path: 'src/changed.js' }]);
  expect(diff.match(/^diff .*/gm)).toEqual(['diff --git a/src/changed.js b/src/changed.js']);
});

test('a clone keeps no credentials, is found again without them, and follows a branch that has moved', async () => {
  const remote = new GitHistory(join(scratch, 'remote'));
  const first = remote.commit('One', { a: '1' });
  const [secret, plain] = ['https://me:s3cret@git.invalid/r.git', 'https://git.invalid/r.git'];
  const cache = join(scratch, 'cache');
  // Git reads the folder in place of this URL, and may use no other protocol.
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: `url.${remote.path}.insteadOf`, GIT_CONFIG_VALUE_0: secret };
  for (const [name, value] of Object.entries({ ...env, GIT_ALLOW_PROTOCOL: 'file', PROCTOR_CACHE: cache })) {
    vi.stubEnv(name, value);
  }

  const clone = await Repository.open(secret);
  expect(await clone.commit('main')).toBe(first);
  const second = remote.commit('Two', { a: '2' });
  expect(await clone.commit('main')).toBe(second);
  expect(await (await Repository.open(plain)).commit(second)).toBe(second);
  const [folder] = readdirSync(join(cache, 'repositories'));
  expect(readFileSync(join(cache, 'repositories', folder, 'config'), 'utf8')).not.toContain('s3cret');
  vi.unstubAllEnvs();
});

test.each([
  ['https://token@host/a.git', 'https://host/a.git'],
  ['HTTPS://me:p@ss@host/a@b.git', 'HTTPS://host/a@b.git'],
  ['ssh://git:secret@host:22/a.git', 'ssh://git@host:22/a.git'],
  ['git@host:a/b.git', 'git@host:a/b.git'],
])('%s is named as %s', (url, plain) => {
  expect(withoutCredentials(url)).toBe(plain);
});
