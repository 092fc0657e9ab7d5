import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { claim, does, reports } from '../support/findings.ts';
import { GitHistory } from '../support/git-history.ts';
import { backends } from '../support/home.ts';
import { bash, finish, toolResults, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

// The other tests of findings take the quickest backend, so this takes Docker if it can.
const service = serviceForFile(backends[0].env);
const repo = join(service.scratch, 'app');
const real = `test -e built/it && node -e "process.exit(require('./half.js')(3) === 1 ? 0 : 1)"`;
const setup = 'mkdir built && touch built/it';
let commit: string;

beforeAll(() => {
  const history = new GitHistory(repo);
  commit = history.commit('Halve', {
    'half.js': 'module.exports = (n) => n >> 1;\n',
    'half.test.js': "require('node:test')('halves', () => require('node:assert').equal(require('./half.js')(4), 2));\n",
  });
  history.commit('Later', { 'half.js': 'module.exports = (n) => n / 2;\n' });
});

async function findings(model: { name: string }, ...more: string[]) {
  const args = ['findings', repo, '--model', model.name, '--test', 'node --test', '--commit', commit, '--json'];
  const { code, stdout, stderr } = await service.cli([...args, ...more]);
  return { code, stderr, ...JSON.parse(stdout) };
}

test('only a claim that holds every time becomes a task, and that task can be fixed', {
  timeout: 600_000,
}, async () => {
  const files = ['half.js'];
  const reviewer = await service.model(
    turns(
      bash('touch planted'),
      reports(
        claim('Wrecks its copy.', files, 'rm -rf ./*; exit 1'),
        claim('Half of 3 is "1".', files, real, 'medium'),
        claim('Flaky.', files, '[ ! -e /tmp/once ] && touch /tmp/once'),
        claim('Leans on what the reviewer wrote.', files, 'test -e planted'),
        claim('Hangs.', files, 'sleep 600'),
        claim('Cannot start.', files, '#!/no/such/shell\nexit 0'),
        claim('Said twice.', files, real),
        claim('In a test.', ['half.test.js'], 'grep -q halves half.test.js'),
        claim('No call at all.', [], real, 'dire'),
      ),
    ),
  );
  const options = ['--script-timeout', '8', '--set', 'budget.tokens=900000', '--setup', setup, '--ignore', 'built'];
  const { code, items, rejected, run } = await findings(reviewer, ...options);

  expect([code, run.spec.agent, run.spec.budget]).toEqual([0, 'reviewer', { turns: 100, tokens: 900_000 }]);
  expect(items).toMatchObject([{ description: 'Half of 3 is "1".', severity: 'medium' }]);
  expect(rejected.map(({ reason }) => reason)).toEqual([
    ...['false', 'flaky', 'false', 'timeout'],
    ...['cannot-start', 'duplicate', 'in-tests'],
  ]);
  const folder = join(service.scratch, items[0].folder);
  expect(readdirSync(join(service.scratch, 'findings'))).toHaveLength(1);
  expect(readFileSync(join(folder, 'task.toml'), 'utf8')).toContain(`commit = "${commit}"`);

  const commits = 'git -c user.name=telltale -c user.email=a@example.com commit -qam telltale';
  const fixer = await service.model(does(`sed -i 's|>> 1|/ 2|' half.js; git checkout -qb telltale; ${commits}`));
  const second = await service.model(turns(bash('git log --all; git branch; git reflog; git diff; ls built')));
  const spec = { tasks: [folder], arms: { a: { model: fixer.name } }, study: { kind: 'fixes', reviewer: second.name } };
  const file = join(service.folder('files', { 'fixes.json': JSON.stringify(spec) }), 'fixes.json');
  const { study } = await service.json(['experiment', file]);
  expect(study.attempts).toMatchObject([{ clean: true, detail: 'closed; intact: 1 test passed', severity: 'medium' }]);
  expect(JSON.stringify(fixer.requests[0].body)).not.toContain('process.exit');
  const [seen] = toolResults(second.requests[1]);
  expect(seen).toMatch(/Start.*\+module.exports.*\bit\b/s);
  expect(seen).not.toContain('telltale');

  const again = await findings(reviewer, ...options, '--run', run.id);
  expect([again.code, again.rejected[1].reason, reviewer.requests.length]).toEqual([1, 'exists', 2]);
  expect(await findings(reviewer, '--run', run.id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('other'),
  });
});

test('a test command that passes nothing is refused before the model is asked', async () => {
  const reviewer = await service.model(() => finish());
  const { code, stderr } = await findings(reviewer, '--test', 'echo no runner here; false');
  expect([code, reviewer.requests.length]).toEqual([2, 0]);
  expect((await findings(reviewer, '--set', 'agent=pi')).stderr).toContain('only the reviewer');
  expect(stderr).toMatch(/--test: it shows no test passing.*no runner here/s);
});
