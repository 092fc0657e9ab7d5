import { stringify as toToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { solves, tasksOn } from '../support/experiments.ts';
import { nightClosed, nightWhen, serveWebhook, webhookSecret, yearly } from '../support/schedules.ts';
import { fileCheck } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

const experimentOf = async (arm: object) => ({ name: 'nightly', tasks: await tasksOn(service, 1), arms: { arm } });

const taskFolder = (name: string, instruction: string) =>
  service.folder(name, {
    'task.toml': toToml({ proctor: { checks: [fileCheck('solved')] } }),
    'instruction.md': instruction,
  });

test('the command sets, changes, pauses, triggers and deletes a schedule', async () => {
  taskFolder('one', 'Solve it.');
  service.folder('.', { 'floor.yaml': 'tasks: [one]\narms: { floor: { agent: nothing } }\n' });
  const hook = await serveWebhook();
  const schedules = (...args: string[]) => service.json(['schedules', ...args]);

  const flags = ['--cron', '30 12 * * *', '--time-zone', 'Asia/Tokyo', '--webhook', hook.url];
  const made = await schedules('set', 'cli', 'floor.yaml', ...flags);
  const webhook = hook.url.replace(webhookSecret, '…');
  expect(made).toMatchObject({ webhook, paused: false, experiment: { name: 'floor', tasks: ['one'] } });
  expect(made.nextFirings.map((time) => time.slice(11, 16))).toEqual(Array(5).fill('03:30'));

  expect(await schedules('pause', 'cli')).toMatchObject({ paused: true, nextFirings: [] });
  const changed = await schedules('set', 'cli', '--cron', yearly);
  expect(changed).toMatchObject({ cron: yearly, timeZone: 'Asia/Tokyo', webhook, paused: true });
  expect(await schedules('trigger', 'cli', '--wait')).toMatchObject({ number: 1, state: 'passed' });
  expect((await schedules('resume', 'cli')).nextFirings[0]).toMatch(/T18:00/);
  expect((await service.cli(['schedules'])).stdout).toMatch(/cli .* Asia\/Tokyo +\d{4}-\d\d-01 03:00 +1: passed/);

  await schedules('delete', 'cli');
  await expect(service.client.schedules.get('cli')).rejects.toThrow(/there is no schedule "cli"/);
  expect((await service.client.experiments.list({ schedule: 'cli' })).items.length).toBe(1);
  expect(hook.calls).toEqual([]);
}, 240_000);

test('a bad change is refused by name, and leaves the schedule as it was', async () => {
  const { schedules } = service.client;
  const request = { cron: yearly, experiment: await experimentOf({ agent: 'nothing' }) };
  const before = await schedules.put('sound', request);

  for (const [change, message] of [
    [{ cron: 'every night' }, /"cron": "every night" cannot be read/],
    [{ cron: '0 25 * * *' }, /"cron": .*Hour/],
    [{ cron: '0 3 30 2 *' }, /never fires/],
    [{ timeZone: 'Europe/Berlim' }, /timeZone.*IANA/],
    [{ timeZone: 'europe/berlin' }, /timeZone.*IANA/],
    [{ baseline: 'absent' }, /no experiment "absent"/],
    [{ experiment: { ...request.experiment, tasks: ['absent'] } }, /no stored task .*absent/],
  ] as const)
    await expect.soft(schedules.put('sound', { ...request, ...change })).rejects.toThrow(message);
  expect(await schedules.get('sound')).toEqual(before);
});

test('a name means the newest task unless it is pinned, and a pinned baseline stays', async () => {
  const { schedules } = service.client;
  const old = await service.upload(taskFolder('edited', 'Solve it.'));
  const request = { cron: yearly, experiment: { name: 'pins', tasks: ['edited'], arms: { a: { agent: 'nothing' } } } };
  const nightOf = async (name: string) => nightClosed(service, name, (await schedules.trigger(name)).number);
  await schedules.put('free', request);
  const { experiment } = await nightOf('free');
  const pinned = await schedules.put('pinned', { ...request, pinTasks: true, baseline: 'pins' });
  await service.upload(taskFolder('edited', 'Solve it well.'));

  expect(pinned).toMatchObject({ baseline: experiment, experiment: { tasks: [old] } });
  expect((await nightOf('free')).since).toMatchObject({ arms: [{ tasks: 0 }], changes: [{ field: 'task' }] });
  expect((await nightOf('pinned')).since).toMatchObject({ experiment, arms: [{ tasks: 1 }], changes: [] });
}, 240_000);

test('a lent key is warned of, a bad one calls the webhook once, and so does a night that is refused', async () => {
  const { schedules, experiments } = service.client;
  let isMended = false;
  const refusal = { status: 401, body: { error: { message: 'Incorrect API key' } } };
  const model = await service.model((request) => (isMended ? solves(request) : refusal));
  await service.client.lendKey(model.key, 'lent-for-the-test');
  const hook = await serveWebhook([200, 404]);
  const experiment = await experimentOf({ model: model.name });
  const { warnings } = await schedules.put('keys', { cron: yearly, experiment, webhook: hook.url });
  expect(warnings).toEqual([
    expect.stringMatching(/only lent.*--api-key-stdin/),
    expect.stringContaining('too few runs to show a regression'),
  ]);

  const night = await schedules.trigger('keys');
  await nightWhen(service, 'keys', 1, ({ alerts }) => alerts[0]?.delivery === 'delivered');
  expect((await schedules.get('keys')).warnings).toContainEqual(expect.stringContaining('Night 1 is paused'));
  isMended = true;
  await experiments.control(night.experiment, 'resume');
  expect((await nightClosed(service, 'keys', 1)).state).toBe('passed');

  await service.json(['providers', 'remove', model.key]);
  const { code, stdout } = await service.cli(['schedules', 'trigger', 'keys', '--wait']);
  expect(code).toBe(3);
  expect(stdout).toMatch(/failed\n.*could not be submitted.*failed after 1 attempt, it answered 404/s);
  expect(hook.calls).toMatchObject([
    { reasons: ['paused'], text: expect.stringContaining('Incorrect API key') },
    { reasons: ['failed'], text: expect.stringContaining(model.key) },
  ]);
}, 240_000);
