import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { beforeAll, describe, expect, test } from 'vitest';
import { GitHistory } from '../support/git-history.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile({ PROCTOR_ALLOW_ENV: 'GREETING', GREETING: 'hello' });
const history = new GitHistory(join(service.scratch, 'dépôt one'));
const timeout = 240_000;

const tests = (...lines: string[]) =>
  [`const { test } = require('node:test');`, `const { equal } = require('node:assert');`, ...lines, ''].join('\n');
const adds = `test('adds', () => equal(require('../sum.js')(1, 2), 3));`;
const greets = `test('greets', () => equal(require('greeting'), 'hello'));`;
const addsNegatives = `test('adds negatives', () => equal(require('../sum.js')(-1, -2), -3));`;
const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'node --test' }, ...more });

const root = history.commit('Start', {
  'package.json': manifest(),
  'sum.js': 'module.exports = (a, b) => Math.abs(a + b);\n',
  'test/old name.test.js': tests(adds),
  'test/removed.test.js': tests(`test('is never negative', () => equal(require('../sum.js')(-1, 0), 1));`),
  'test/setup.test.js': tests(greets),
});
const fix = history.commit('Sums lose their sign\n\nSigned-off-by: Test <test@example.com>', {
  'sum.js': 'module.exports = (first, second) => first + second;\n',
  'test/old name.test.js': null,
  'test/removed.test.js': null,
  'test/sum.test.js': tests(adds, addsNegatives, `test('at ' + process.hrtime.bigint(), () => {});`),
});
const onlySource = history.commit('Add a note', { 'README.md': 'Sums.\n' });
const onlyTests = history.commit('Tidy the tests', { 'test/sum.test.js': tests(adds, addsNegatives) });
const refactor = history.commit('Rename', {
  'sum.js': 'module.exports = (a, b) => a + b;\n',
  'test/sum.test.js': tests(addsNegatives, adds),
});
const needsPackage = history.commit('Use a package', {
  'package.json': manifest({ dependencies: { absent: '1' } }),
  'sum.js': `module.exports = require('absent');\n`,
  'test/sum.test.js': tests(adds),
});
const merge = history.git('commit-tree', '-m', 'Merge', '-p', fix, '-p', root, `${fix}^{tree}`);

const setup = `mkdir -p node_modules && echo "module.exports = '$GREETING'" > node_modules/greeting.js`;

async function fromCommit(commits: string[], ...flags: string[]) {
  const usual = ['--test', 'npm test', '--setup', setup, '--setup-env', 'GREETING', '--repeats', '1', '--json'];
  const { code, stdout } = await service.cli(['tasks', 'from-commit', 'dépôt one', ...commits, ...usual, ...flags]);
  return { code, ...JSON.parse(stdout) };
}

const read = (folder: string, path: string) => readFileSync(join(service.scratch, folder, path), 'utf8');

describe('a history with one good fix', () => {
  const out = 'dépôt one/tasks';
  let made: Awaited<ReturnType<typeof fromCommit>>;
  let model: Awaited<ReturnType<typeof service.model>>;
  beforeAll(async () => {
    model = await service.model(() => ({ text: 'A sum below zero is wrong.', usage: { input: 900, output: 40 } }));
    made = await fromCommit([root, `${root}..main`, merge], '--out', out, '--repeats', '2', '--model', model.name);
  }, timeout);

  test('gives one task, and a reason for every other commit', () => {
    expect(made.rejected.map(({ commit, reason }) => [commit, reason])).toEqual([
      [root, 'root'],
      [onlySource, 'no-tests'],
      [onlyTests, 'no-source'],
      [refactor, 'no-fail-to-pass'],
      [needsPackage, 'dependencies'],
      [merge, 'merge'],
    ]);
    expect(readdirSync(join(service.scratch, out))).toEqual([`dépôt-one-${fix.slice(0, 8)}`]);
    expect(made.code).toBe(0);
  });

  test('lists what the runs showed, without removed or unsteady tests', () => {
    const [{ folder, passToFail, flaky }] = made.items;
    expect(parseToml(read(folder, 'task.toml')).proctor).toMatchObject({
      repo: { url: '../..', commit: root },
      checks: [
        {
          fail_to_pass: ['test/sum.test.js > adds negatives'],
          pass_to_pass: ['test/setup.test.js > greets', 'test/sum.test.js > adds'],
        },
      ],
    });
    expect(passToFail).toEqual([]);
    expect(flaky).toHaveLength(4);
  });

  test('asks the model about the accepted commit alone, and labels its text', () => {
    const [{ folder, instruction }] = made.items;
    expect(model.requests).toHaveLength(1);
    const asked = model.requests[0].body.messages[1].content;
    for (const part of ['Sums lose their sign', 'adds negatives', 'first + second']) expect(asked).toContain(part);
    expect(asked).not.toContain('test@example.com');
    expect(read(folder, 'instruction.md')).toBe('A sum below zero is wrong.\n');
    expect(instruction.usage).toMatchObject({ inputTokens: 900, outputTokens: 40, usd: null });
    expect(parseToml(read(folder, 'task.toml')).metadata).toMatchObject({
      instruction_source: 'model',
      instruction_model: model.name,
      instruction_scripted: true,
    });
  });

  test('makes a task that validates', { timeout }, async () => {
    expect(await service.cli(['validate', made.items[0].folder, '--repeats', '1'])).toMatchObject({ code: 0 });
  });

  test('does not write over the task', async () => {
    expect(await fromCommit([fix], '--out', out)).toMatchObject({ code: 1, rejected: [{ reason: 'exists' }] });
  });
});

describe.concurrent('one fix', { timeout }, () => {
  test("keeps its task, with the commit's message, when the model fails", async () => {
    const model = await service.model(() => ({ status: 401, body: { error: { message: 'bad key' } } }));
    const { code, items } = await fromCommit([fix], '--out', 'no-model', '--model', model.name);
    expect(items[0].instruction).toEqual({ source: 'message', error: expect.stringContaining('bad key') });
    expect(read(items[0].folder, 'instruction.md')).toBe('Sums lose their sign\n');
    expect(code).toBe(0);
    // With one run a side, the test whose name varies shows itself only when the finished task is tried.
    expect(items[0].failToPass).toEqual(['test/sum.test.js > adds negatives']);
  });

  test('is rejected when the command fails for a reason that no test shows', async () => {
    const { rejected } = await fromCommit([fix], '--out', 'lint', '--test', 'node --test; exit 1');
    expect(rejected).toMatchObject([{ reason: 'solution-fails', detail: expect.stringContaining('exited with 1') }]);
  });

  test('is rejected under an unknown runner, and made once --report names its results', async () => {
    const result = `require('./sum.js')(-1, 0) < 0`;
    const runner = `node -p "'1..1\\n' + (${result} ? '' : 'not ') + 'ok 1 - signs'" > out.tap; ! grep -q 'not ok' out.tap`;
    const flags = ['--out', 'own-runner', '--test', runner];
    const { rejected } = await fromCommit([fix], ...flags);
    expect(rejected).toMatchObject([{ reason: 'no-report', detail: expect.stringContaining('--report') }]);

    const file = join(service.folder('notes', { 'é.md': '\ufeffKeep the sign.\r\n' }), 'é.md');
    const { items } = await fromCommit([fix], ...flags, '--report', 'out.tap', '--instruction', file);
    expect(items).toMatchObject([{ failToPass: ['signs'], instruction: { source: 'file' } }]);
    expect(read(items[0].folder, 'instruction.md')).toBe('Keep the sign.\n');
  });

  test('is rejected with what setup printed when that fails, and leaves no folder', async () => {
    const { code, rejected } = await fromCommit([fix], '--out', 'no-setup', '--setup', 'echo no $((6 * 7)); exit 1');
    expect(rejected).toMatchObject([{ reason: 'setup-failed' }]);
    expect(`${rejected[0].detail}${rejected[0].output}`).toContain('no 42');
    expect([code, existsSync(join(service.scratch, 'no-setup'))]).toEqual([1, false]);
  });

  test('is not tried with a model that cannot be used', async () => {
    const { code, error } = await fromCommit([fix], '--out', 'bad-model', '--model', 'absent/model');
    expect([code, error.message]).toEqual([2, expect.stringContaining('no provider "absent"')]);
  });
});

describe('POST /instructions', () => {
  const ask = ({ name }) =>
    service.client.writeInstruction({ model: name, message: 'm', sourceDiff: 's', testDiff: 't', failToPass: [] });

  test("waits for the provider's slots, and tries again when it is throttled", async () => {
    let [open, most, calls] = [0, 0, 0];
    const model = await service.model(
      async () => {
        most = Math.max(most, ++open);
        await new Promise((resolve) => setTimeout(resolve, 100));
        open -= 1;
        return ++calls === 1 ? { status: 429, headers: { 'retry-after': '0' } } : { text: 'Symptoms.' };
      },
      { maxConcurrent: 1 },
    );
    const written = await Promise.all([ask(model), ask(model), ask(model)]);
    expect([written.map(({ text }) => text), most, calls]).toEqual([Array(3).fill('Symptoms.'), 1, 4]);
  });

  test('gives no text for an empty reply, but still its usage', async () => {
    const model = await service.model(() => ({ text: ' ', usage: { input: 7, output: 1 } }));
    expect(await ask(model)).toMatchObject({ text: null, usage: { inputTokens: 7, outputTokens: 1 } });
  });
});

test('proctor tasks new writes a task that validates, and only into an empty folder', { timeout }, async () => {
  const folder = 'new é/first task';
  await service.json(['tasks', 'new', folder]);
  expect(await service.cli(['validate', folder])).toMatchObject({ code: 0 });

  const taken = service.folder('taken', { 'instruction.md': 'Mine.' });
  expect(await service.cli(['tasks', 'new', taken])).toMatchObject({ code: 2 });
  expect([readdirSync(taken), read('taken', 'instruction.md')]).toEqual([['instruction.md'], 'Mine.']);
});
