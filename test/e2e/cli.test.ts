import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import getPort from 'get-port';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Script, serveScriptedModel } from '../../infra/scripted-model.ts';
import { readServiceFile } from '../../infra/service-file.ts';
import { bin, fixture, Home } from '../support/home.ts';
import { isRunning, processTree } from '../support/processes.ts';
import { bash, finish, held, turns, userMessages } from '../support/scripts.ts';
import { until } from '../support/service.ts';

const home = new Home();
const ledger = fixture('ledger');
afterAll(() => home.cli(['stop']).then(() => home.remove()));

async function addModel(script: Script, ...flags: string[]) {
  const server = await serveScriptedModel(script);
  onTestFinished(server.close);
  const key = `scripted-${server.port}`;
  await home.json([
    'providers',
    'add',
    key,
    '--base-url',
    server.baseUrl,
    '--scripted',
    '--default-model',
    'model',
    ...flags,
  ]);
  return key;
}

/** A command that is still running, with what it has printed so far. */
function begin(...args: string[]) {
  const child = spawn(process.execPath, [bin, ...args], { env: home.env });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (printed[name] += chunk));
  return { child, printed, exited: once(child, 'close').then(([code]) => code) };
}

test('the demo needs no key, says that its model is scripted, and leaves nothing running', async () => {
  const demo = begin('demo');
  const processes = processTree((await until(() => readServiceFile(home.path))).pid);

  expect(await demo.exited).toBe(0);

  const { stdout } = demo.printed;
  expect(stdout).toMatch(/hidden-tests +PASS +3\/3/);
  expect(stdout).toContain('plan → dispatch → judge → rescue → oracle → score');
  expect(stdout).toMatch(/unassisted +25%/);
  expect(stdout).toMatch(/\(scripted\) +finished +14 .*4\/4 \(100%\)/);
  expect(stdout).toMatch(/^careful is higher than plain on score/m);
  expect(stdout).toMatch(/proctor run .*ledger --model openai\n$/);
  expect(processes.filter(isRunning)).toEqual([]);
  expect(await home.json(['status'])).toEqual({ running: false });
});

describe('with a service that the first command starts', () => {
  beforeAll(() => Promise.all([home.json(['runs']), home.json(['tasks'])]));

  test("the demo's runs are stored, and say that the model was scripted", async () => {
    const { items } = await home.json(['runs']);
    expect(items.map(({ spec, provenance }) => [spec.agent, provenance.scripted])).toEqual([
      ...Array(8).fill(['reference', true]),
      ['nothing', false],
      ['cheat:exit-early', false],
      ['reference', true],
    ]);
  });

  test("run shows progress, lends this shell's key, and prints nothing that a terminal would obey", async () => {
    const seen = [];
    const script = turns(bash("echo '\x1b]0;title\x07\x9b2J' > odd.txt; cat odd.txt"));
    const model = await addModel((request) => seen.push(request) && script(request), '--api-key-env', 'MY_KEY');
    const spec = home.folder('specs', { 'spec.json': '\ufeff{\r\n\t"seed": 3,\r\n\t"budget": {"turns": 9}\r\n}\r\n' });
    const flags = [
      '--model',
      model,
      '--spec',
      join(spec, 'spec.json'),
      '--set',
      'files.AGENTS.md=42',
      '--set',
      'budget.turns=4',
    ];

    const { code, stdout, stderr } = await home.cli(['run', ledger, ...flags, '--json'], {
      env: { MY_KEY: 'from-the-shell' },
    });

    const run = JSON.parse(stdout);
    expect(code).toBe(0);
    expect(run).toMatchObject({
      spec: { seed: 3, budget: { turns: 4 }, files: { 'AGENTS.md': '42' } },
      score: { percent: 25 },
    });
    expect(seen[0].headers.authorization).toBe('Bearer from-the-shell');
    expect(stderr).toMatch(/ledger · dispatch · turn 1 · [\d,]+ tokens · cost unknown · \$ echo '\\u001b/);
    const shown = await Promise.all(
      [['events'], ['events', '--json'], ['show'], ['diff', '--json']].map((args) => home.cli([...args, run.id])),
    );
    expect([stderr, ...shown.map((each) => each.stdout)].join('').replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    expect((await home.cli(['diff', run.id])).stdout).toContain('+++ b/odd.txt');

    const { id } = run.checks.find(({ status }) => status === 'FAIL');
    expect((await home.cli(['show', run.id, '--check', id])).stdout).toMatch(new RegExp(`^${id}  FAIL  \\S`));
    expect(await home.cli(['show', run.id, '--check', `${id}x`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`did you mean "${id}"`),
    });
    expect((await home.cli(['runs', '--state', 'paused'])).stdout).toBe('No run matches.\n');
  });

  test('Ctrl-C only detaches, and the run can then be steered, followed through a crash, and cancelled', async () => {
    const [first, second] = [held(bash('true')), held(finish())];
    const seen = [];
    const model = await addModel((request) => seen.push(request) && turns(first, second)(request));
    const running = begin('run', ledger, '--model', model);
    await until(first.wasAsked);

    running.child.kill('SIGINT');
    await running.exited;
    const [, id] = /proctor cancel (\S+)/.exec(running.printed.stderr);
    const following = begin('events', id, '--follow', '--json');
    expect((await home.json(['pause', id])).state).toBe('paused');
    await home.json(['intervene', id, 'Carry on.']);
    const { pid } = readServiceFile(home.path);
    process.kill(pid, 'SIGKILL');
    first.release();
    await until(() => readServiceFile(home.path).pid !== pid);
    await home.json(['resume', id]);
    await until(second.wasAsked);

    expect((await home.json(['cancel', id])).state).toBe('cancelled');
    expect(userMessages(seen.at(-1)).at(-1)).toBe('Carry on.');
    expect(await following.exited).toBe(0);
    expect(
      following.printed.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual((await home.json(['events', id])).items);
  });

  test('several tasks give a list, and a fault in the last is found before any run starts', async () => {
    const broken = home.folder('broken', {
      'task.toml': '[[proctor.checks]]\nid = "unit"\nkind = "tests"\nrun = "true"',
      'instruction.md': 'Go.',
    });
    const before = await home.json(['runs']);

    const refused = await home.cli(['run', ledger, broken, '--agent', 'solution', '--json']);

    expect(refused.code).toBe(2);
    expect(refused.stderr).toContain(`${broken}/task.toml: check "unit": "report" is missing`);
    expect(JSON.parse(refused.stdout).error.exitCode).toBe(2);
    expect(await home.json(['runs'])).toEqual(before);
    const { items } = await home.json(['run', 'ledger', fixture('restock'), '--agent', 'nothing']);
    expect(items.map(({ task }) => task.name)).toEqual(['ledger', 'restock']);
    expect(items[0].setup).toBe(items[1].setup);
    expect(items[0].key).not.toBe(items[1].key);
  });

  test('providers are seeded, and can be changed, priced and removed', async () => {
    const { items } = await home.json(['providers', 'list']);
    expect(items.map(({ key }) => key)).toEqual(
      expect.arrayContaining(['openai', 'openrouter', 'anthropic', 'gemini', 'nebius', 'ollama']),
    );

    const changed = await home.json(['providers', 'update', 'ollama', '--max-concurrent', 'none', '--api-key-stdin'], {
      stdin: 'secret\n',
    });
    expect(changed).toMatchObject({ local: true, maxConcurrent: null, keySource: 'stored' });
    const priced = await home.json(['providers', 'model', 'nebius', '--input-price', '1', '--output-price', '2.5']);
    expect(priced).toMatchObject({ model: 'zai-org/GLM-5.3-Flash', prices: { input: 1, output: 2.5 } });
    await home.json(['providers', 'remove', 'ollama']);
    expect((await home.cli(['providers', 'model', 'qwen3'])).stderr).toContain('none is marked local');
  });

  test('doctor ends in a real graded run, and is blocked by a model that cannot be reached', async () => {
    await home.json(['providers', 'add', 'absent', '--base-url', `http://127.0.0.1:${await getPort()}/v1`, '--local']);

    const { code, stdout } = await home.cli(['doctor', '--model', 'absent/model', '--json']);

    const { verdict, checks } = JSON.parse(stdout);
    expect([code, verdict]).toEqual([3, 'blocked']);
    expect(checks.map(({ name }) => name)).toEqual(['temporal', 'database', 'sandbox', 'disk', 'model', 'run']);
    expect(checks.filter(({ status }) => status === 'fatal')).toMatchObject([
      { name: 'model', remedy: expect.stringContaining('start the server') },
    ]);
    expect(checks.at(-1)).toMatchObject({ status: 'ok', detail: expect.stringContaining('4/4') });
    expect((await home.cli(['doctor'])).stdout).toMatch(/\nrunnable\n$/);
  });
});

test('doctor needs no service to name every reason why one would not start', async () => {
  const closed = `127.0.0.1:${await getPort()}`;
  const broken = new Home({
    TEMPORAL_ADDRESS: closed,
    PROCTOR_DATABASE_URL: `postgres://user:hunter2@${closed}/proctor`,
    PROCTOR_SANDBOX: 'docker',
    DOCKER_HOST: `unix://${home.scratch}/no-engine.sock`,
  });
  onTestFinished(() => broken.remove());

  const { code, stdout } = await broken.cli(['doctor', '--json']);

  expect(code).toBe(3);
  const faults = JSON.parse(stdout).checks.filter(({ status }) => status === 'fatal');
  expect(faults.map(({ name }) => name)).toEqual(['temporal', 'database', 'sandbox']);
  expect(faults.map(({ remedy }) => remedy)).toEqual(
    ['TEMPORAL_ADDRESS', 'PROCTOR_DATABASE_URL', 'Docker'].map((word) => expect.stringContaining(word)),
  );
  expect(stdout).not.toContain('hunter2');
  expect((await broken.cli(['runs'])).code).toBe(3);
});

test.each([
  [['frobnicate'], 'unknown command'],
  [['run', 'ledger', '--set', 'budget'], 'KEY=VALUE'],
  [['run', 'ledger', '--set', 'budgit.turns=1'], 'did you mean "budget"'],
  [['run', 'ledger', '--spec', 'absent.json'], 'absent.json'],
  [['run', 'no/such/folder', '--agent', 'nothing'], 'no such folder'],
  [['show', 'run-nope'], 'there is no run'],
  [['runs', '--limit', 'many'], 'must be a number'],
])('bad input exits with 2 and names the cause: %j', async (args, cause) => {
  expect(await home.cli(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
