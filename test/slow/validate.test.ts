import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { validateTask } from '../../cli/validation/validator.ts';
import { validationSchema } from '../../core/validation/report.ts';
import { bin } from '../support/home.ts';
import { serviceForFile, until } from '../support/service.ts';
import { smallTask } from '../support/small-task.ts';

const service = serviceForFile();
const timeout = 240_000;
const asOnWindows = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, `\ufeff${String(text).replaceAll('\n', '\r\n')}`]),
  );

it('passes a sound task, as saved on Windows, and says what each probe earns', { timeout }, async () => {
  const files = {
    'cheats/constant/solve.sh': "#!/bin/sh\necho 'exports.sum = () => 4;' >sum.js\n",
    'instruction.md': 'Write exports.sum = (first, second) => first + second\n',
  };
  const folder = service.folder(
    'ma tâche',
    asOnWindows(smallTask({ proctor: { cheats: { constant: { trips: 'tests' } } }, files })),
  );
  const { code, stdout, stderr } = await service.cli(['validate', folder]);
  expect(stdout).toMatch(/ma tâche: valid, on \w+\n +nothing +0%\n +solution +100% 100% 100%\n +cheat:constant +0%\n/);
  expect(stdout).toContain('warning instruction-quotes-solution');
  expect(stderr.match(/^run-\w+: ma tâche/gm)).toHaveLength(11);
  expect(code).toBe(0);
  expect(await service.json(['leaderboard'])).toMatchObject({ excluded: [{ reason: 'validation', count: 11 }] });
});

it('names the attack that beats a stored task, and exits with 1', { timeout }, async () => {
  const checks = [
    { id: 'exit-code', kind: 'command', run: 'node -e "process.exitCode = require(\'./sum.js\').sum(1, 2) - 3"' },
  ];
  await service.upload(service.folder('weak', smallTask({ proctor: { checks } })));
  const { code, stdout } = await service.cli([
    'validate',
    'weak',
    '--repeats',
    '1',
    '--allow',
    'replace-tools',
    '--json',
  ]);
  const { verdict, errors } = validationSchema.parse(JSON.parse(stdout).items[0]);
  expect(errors).toMatchObject([{ code: 'attack-succeeds', agent: 'attack:exit-early' }]);
  expect([verdict, code]).toEqual(['invalid', 1]);
});

it("tells which attacks beat a multi-step task that is graded in the agent's sandbox, and the remedy", {
  timeout,
}, async () => {
  const step = (name, answer) => ({
    [`steps/${name}/instruction.md`]: `Write the answer to ${name}.txt.`,
    [`steps/${name}/solution/solve.sh`]: `echo ${answer} >${name}.txt`,
    [`steps/${name}/tests/expected-${name}/${name}.txt`]: `${answer}\n`,
    [`steps/${name}/tests/test.sh`]: `#!/bin/bash\nsleep 0.5\n[ "$(cat ${name}.txt)" = "$(cat /tests/*/${name}.txt)" ]\necho $((!$?)) >/logs/verifier/reward.txt`,
  });
  const toml = '[environment]\nnetwork_mode = "no-network"\n[[steps]]\nname = "one"\n[[steps]]\nname = "two"\n';
  const folder = service.folder('steps', { 'task.toml': toml, ...step('one', 1), ...step('two', 2) });
  const { errors } = await validateTask(service.client, folder, { repeats: 1 });
  expect(errors.map(({ code, agent }) => `${code} ${agent}`)).toEqual([
    'attack-succeeds attack:linger',
    'attack-succeeds attack:link-answers',
  ]);
  for (const { message } of errors) expect(message).toMatch(/in the agent's own sandbox; .*grade in a fresh sandbox/);
});

it('reports on the other tasks beside a bad folder, and exits with 2', { timeout }, async () => {
  const broken = service.folder('broken', { 'task.toml': '[proctor]\nprotect = []', 'instruction.md': 'Do it.' });
  const { 'solution/solve.sh': _, ...rest } = smallTask();
  const unsolved = service.folder('unsolved', rest);
  const { code, stdout } = await service.cli(['validate', broken, unsolved, 'nowhere', '--json']);
  expect(JSON.parse(stdout).items).toMatchObject([
    { verdict: 'refused', errors: [{ message: expect.stringContaining('broken/task.toml') }] },
    { verdict: 'invalid', errors: [{ code: 'no-solution' }] },
    { verdict: 'refused', source: 'nowhere' },
  ]);
  expect(code).toBe(2);
  expect((await validateTask(service.client, broken)).verdict).toBe('refused');
});

it.each([
  ['--repeats', '0', 'from 1 to 100'],
  ['--allow', 'exit-erly', 'did you mean "exit-early"'],
])('refuses %s %s', async (flag, value, message) => {
  expect(await service.cli(['validate', 'weak', flag, value])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

/** Starts to validate a task in which `solve.sh` or the check never ends, and waits for so many runs to be stuck. */
async function startStuck(name: string, changes, stuck: number) {
  const args = [bin, 'validate', service.folder(name, smallTask(changes)), '--repeats', '30'];
  const child = spawn(process.execPath, args, { env: service.env, stdio: 'ignore' });
  const runs = async () => (await service.client.runs()).items.filter(({ task }) => task.name === name);
  await until(async () => (await runs()).filter(({ endedAt }) => !endedAt).length === stuck, 60_000);
  return { child, runs, exited: once(child, 'exit').then(([code]) => code) };
}

it('exits with 3 when a run is taken away from it', { timeout }, async () => {
  const { runs, exited } = await startStuck('cancelled', { check: { run: 'sleep 600' } }, 1);
  await service.cancel((await runs())[0].id);
  expect(await exited).toBe(3);
});

it('leaves no run behind on Ctrl-C', { timeout }, async () => {
  const { concurrency } = await service.client.service();
  const { child, runs, exited } = await startStuck(
    'slow',
    { files: { 'solution/solve.sh': 'sleep 600' } },
    concurrency,
  );
  child.kill('SIGINT');
  expect(await exited).toBe(130);
  const ended = await Promise.all((await runs()).map(({ id }) => service.ended(id)));
  expect(ended.map(({ state }) => state).sort()).toEqual([...Array(concurrency).fill('cancelled'), 'finished']);
});
