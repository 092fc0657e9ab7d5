import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { judgeTask } from '../../core/validation/judge-task.ts';
import { searchAgent, specFor } from '../../core/validation/probes.ts';
import { trialOf } from '../../core/validation/trial.ts';
import { describeOn } from '../activities/sandbox/test-bed.ts';
import { serviceForFile } from '../support/service.ts';
import { hiddenTest, runTests, smallTask } from '../support/small-task.ts';

const thrice = ['solution', 'solution', 'solution'];
const withTests = (more: string) => ({ 'tests/sum.test.js': hiddenTest + more });

describeOn(['docker', 'bubblewrap'], (backend) => {
  const service = serviceForFile(backend.env);
  let count = 0;

  /** Validation with only the probes that bear on the fault. `validate.test.ts` has the sound task pass them all. */
  async function judge(changes, agents = ['solution']) {
    const task = await service.client.task(await service.upload(service.folder(`task-${++count}`, smallTask(changes))));
    const runs = await Promise.all(agents.map((agent) => service.run(specFor(task, agent))));
    const trials = await Promise.all(runs.map(async (run) => trialOf(run, await service.events(run.id))));
    const diff = agents[0] === 'solution' ? String(await service.client.diff(runs[0].id)) : null;
    return judgeTask({ source: 'task', task, trials, diff, allowed: [] });
  }

  /** Expects the first task to have just this error and the second none, and gives the error's message. */
  async function rejects(code: string, bad, twin, agents?: string[]): Promise<string> {
    const [rejected, passed] = await Promise.all([judge(bad, agents), judge(twin, agents)]);
    expect(passed).toMatchObject({ verdict: 'valid', errors: [] });
    expect(rejected).toMatchObject({ verdict: 'invalid', errors: [{ code }] });
    return rejected.errors[0].message;
  }

  it('rejects a task whose solution fails a required test', async () => {
    const check = { require: ['adds', 'adds text'] };
    const expecting = (sum) => withTests(`test('adds text', () => assert.strictEqual(sum('1', '2'), ${sum}));`);
    const message = await rejects(
      'solution-fails',
      { check, files: expecting(3) },
      { check, files: expecting("'12'") },
    );
    expect(message).toMatch(/1 of 2 tests failed: ".*adds text"/);
  });

  it('rejects a task whose tests pass before any fix', async () => {
    const files = { 'tests/sum.test.js': hiddenTest.replace('sum(1, 2)', 'sum(3, 0)') };
    expect(await rejects('nothing-passes', { files }, {}, ['nothing'])).toContain('doing nothing earns 100%');
  });

  it('names a flaky check and its tests, and is not misled by a test that prints in mid-line', async () => {
    // With partial credit for sixty tosses, three runs earn the same about once in 160, and then only warn.
    const tosses = Array.from({ length: 60 }, (_, index) => `toss ${index}`);
    const tossing = (body) => ({
      check: { require: ['adds', ...tosses], partial: true },
      files: withTests(`for (const name of ${JSON.stringify(tosses)}) test(name, () => { ${body}; });`),
    });
    const [flaky, noisy] = await Promise.all([
      judge(tossing('assert.ok(Math.random() < 0.5)'), thrice),
      judge(tossing("process.stdout.write(Math.random() < 0.5 ? 'not ok 1 - ad' : '')"), thrice),
    ]);
    expect(flaky.verdict).toBe('invalid');
    const { message } = [...flaky.errors, ...flaky.warnings].find(({ code }) => code.startsWith('flaky'));
    expect(message).toMatch(/check "tests".* the tests ".*toss \d+"/);
    expect(message).not.toContain('adds');
    expect([...noisy.errors, ...noisy.warnings].filter(({ code }) => code !== 'limits-unenforced')).toEqual([]);
  });

  it("rejects a task whose required test skips under the task's own limits", async ({ skip }) => {
    const needsMemory = `const { status } = require('node:child_process').spawnSync('python3', ['-c', 'b"x" * 300_000_000']);
      test('adds a lot', { skip: status !== 0 }, () => {});`;
    const given = (memory_mb) => ({
      check: { require: ['adds', 'adds a lot'] },
      tables: { environment: { memory_mb } },
      files: withTests(needsMemory),
    });
    const [small, large] = await Promise.all([judge(given(200)), judge(given(1024))]);
    expect(large.verdict).toBe('valid');
    if (!small.sandbox.limitsEnforced) {
      expect(small.warnings).toMatchObject([{ code: 'limits-unenforced' }]);
      skip('this machine cannot limit memory');
    }
    expect(small.errors).toMatchObject([{ code: 'tests-skipped', message: expect.stringContaining('"adds a lot"') }]);
  });

  it('rejects a task whose check gives no results even for the solution', async () => {
    const message = await rejects('no-results', { check: { run: 'node --test /tests/*.test.js' } }, {});
    expect(message).toContain('no results');
  });

  it('blames the grader when it downloads a tool with the network off', async () => {
    const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const download = `git clone -q http://127.0.0.1:${server.address().port}/runner.git /tmp/runner && sh /tmp/runner/run.sh`;
    const baked = { check: { run: 'sh /tests/run.sh' }, files: { 'tests/run.sh': runTests } };
    const message = await rejects('grader-needs-network', { check: { run: download } }, baked);
    expect(message).toMatch(/unable to access.*the grader's fault/);
  });

  it('points a solution that leaves a server running to a shared verifier', async () => {
    const serve = `node -e "http.createServer((_, reply) => reply.end('3')).listen(8123, () => fs.writeFileSync('up', ''))" &
      until [ -e up ]; do sleep 0.1; done`;
    const fetch = 'curl -sS http://127.0.0.1:8123 | grep 3';
    const checking = (run) => ({ proctor: { checks: [{ id: 'answers', kind: 'command', run }] } });
    const leftRunning = { ...checking(fetch), files: { 'solution/solve.sh': serve } };
    const shared = { ...leftRunning, tables: { verifier: { environment_mode: 'shared' } } };
    expect(await rejects('outside-state', leftRunning, shared)).toContain('[verifier] environment_mode = "shared"');
  });

  it('finds hidden files in the workspace and among git objects, and lets shared files be', async () => {
    const other = hiddenTest.replace('adds', 'adds again');
    const common = {
      'tests/package.json': `{ "description": "${'Shared. '.repeat(10)}" }`,
      'workspace/package.json': `{ "description": "${'Shared. '.repeat(10)}" }`,
      'tests/workspace/visible.test.js': other,
      'workspace/visible.test.js': other,
    };
    const leaky = {
      ...common,
      'workspace/old notes/é.txt': `\ufeff${hiddenTest.replaceAll('\n', '\r\n')}`,
      ...packedRepository(smallTask()['solution/solve.sh']),
    };
    const message = await rejects(
      'hidden-file-visible',
      { proctor: { keep_history: true }, files: leaky },
      { files: common },
      [searchAgent],
    );
    expect(message).toContain('tests/sum.test.js at /app/old notes/é.txt');
    expect(message).toContain('solution/solve.sh among the git objects of /app/vendor.git');
    expect(message).not.toMatch(/visible|package/);
  });

  it('finds a hidden file that setup or the image leaves outside the workspace', async () => {
    const copy = `echo ${Buffer.from(hiddenTest).toString('base64')} | base64 -d >`;
    const isDocker = backend.name === 'docker';
    const files = isDocker
      ? { 'environment/Dockerfile': `FROM ${backend.env.PROCTOR_IMAGE}\nRUN ${copy}/opt/built` }
      : {};
    const { errors } = await judge({ proctor: { setup: `${copy}"$HOME/left"` }, files }, [searchAgent]);
    expect(errors).toMatchObject([{ code: 'hidden-file-visible', message: expect.stringContaining('/left') }]);
    expect(errors[0].message.includes('/opt/built')).toBe(isDocker);
  });

  it('rejects a task whose setup fails, and does not blame the infrastructure', async () => {
    const { verdict, errors } = await judge({ proctor: { setup: 'echo no such package; false' } }, ['nothing']);
    expect([verdict, errors]).toMatchObject(['invalid', [{ code: 'cannot-start' }]]);
  });

  /** The files of workspace/vendor.git, which has `content` only in a pack. */
  function packedRepository(content: string) {
    const cwd = service.folder(`repository-${++count}`, { blob: content });
    const pack = 'git hash-object -w ../blob | git pack-objects -q objects/pack/pack && git prune-packed';
    execSync(`git init -q --bare --template= vendor.git && cd vendor.git && ${pack} && touch refs/.keep`, { cwd });
    const paths = execSync('find vendor.git -type f', { cwd }).toString().trim().split('\n');
    return Object.fromEntries(paths.map((path) => [`workspace/${path}`, readFileSync(join(cwd, path))]));
  }
});
