import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { solves, tasksOn } from '../support/experiments.ts';
import { historiesOf } from '../support/histories.ts';
import { nightClosed, nightWhen, yearly } from '../support/schedules.ts';
import { held } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

const experimentOf = async (arm: object) => ({ name: 'nightly', tasks: await tasksOn(service, 1), arms: { arm } });
const experimentsOf = async (schedule: string) => (await service.client.experiments.list({ schedule })).items;

/** A cron that fires once. */
function once(at: Date) {
  const fields = [at.getUTCSeconds(), at.getUTCMinutes(), at.getUTCHours(), at.getUTCDate(), at.getUTCMonth() + 1];
  return [...fields, '*', at.getUTCFullYear()].join(' ');
}

test('after a SIGKILL a night goes on with its one experiment, none overlaps it, and a missed firing is made', async () => {
  const answer = held(await solves(null));
  const experiment = await experimentOf({ model: (await service.model(answer)).name });
  await service.client.schedules.put('often', { cron: '@every 2s', experiment });
  await until(answer.wasAsked, 90_000);

  const missed = { experiment: await experimentOf({ agent: 'nothing' }) };
  const due = new Date(Date.now() + 10_000);
  await service.client.schedules.put('missed', { ...missed, cron: once(due) });
  await service.kill({ tree: true });
  await sleep(due.getTime() - Date.now());
  await service.start();
  const { schedules } = service.client;

  const caughtUp = await nightClosed(service, 'missed', 1);
  expect(caughtUp).toMatchObject({ state: 'passed', ledger: { scored: 1 } });
  expect(caughtUp.id).toContain(due.toISOString().slice(0, 19));

  const { id } = (await schedules.get('often')).lastNight;
  const temporal = service.temporal();
  await until(async () => (await historiesOf(temporal, id)).length > 1, 120_000);
  const { skipped } = await schedules.get('often');
  await until(async () => (await schedules.get('often')).skipped > skipped);
  await expect(schedules.trigger('often')).rejects.toThrow(/night 1 of "often" is running, and nights never overlap/);
  expect((await experimentsOf('often')).length).toBe(1);

  answer.release();
  const second = await nightClosed(service, 'often', 2);
  await schedules.delete('often');
  const first = (await experimentsOf('often')).at(-1);
  expect(second).toMatchObject({ state: 'passed', since: { experiment: first.id, changes: [] } });
  expect(second.startedAt > first.endedAt).toBe(true);
  for (const history of await historiesOf(temporal, id)) expect(history.events.length).toBeLessThan(350);
}, 400_000);

test("housekeeping restores a lost timer, removes a stray one, keeps Temporal's pause, and ends a terminated night", async () => {
  const { schedules } = service.client;
  const experiment = await experimentOf({ model: (await service.model(held(await solves(null)))).name });
  for (const name of ['lost', 'kept']) await schedules.put(name, { cron: yearly, experiment });
  const night = await schedules.trigger('kept');
  const [prefix] = /^proctor-\w+-/.exec(night.id);
  const temporal = service.temporal();
  const timer = (name: string) => temporal.schedule.getHandle(prefix + name);
  const exists = (scheduleId: string) =>
    temporal.schedule
      .getHandle(scheduleId)
      .describe()
      .then(Boolean, () => false);

  const action = { type: 'startWorkflow', workflowType: 'night', taskQueue: 'none' } as const;
  for (const scheduleId of ['proctor-other-stray', `${prefix}stray`])
    await temporal.schedule.create({ scheduleId, spec: {}, action });
  await timer('lost').delete();
  await timer('kept').pause();
  await temporal.workflow.getHandle(night.id).terminate();

  expect(await nightWhen(service, 'kept', 1, ({ endedAt }) => endedAt)).toMatchObject({
    state: 'failed',
    summary: 'Its experiment was cancelled.',
  });
  await until(async () => (await exists(`${prefix}lost`)) && !(await exists(`${prefix}stray`)), 90_000);
  expect(await exists('proctor-other-stray')).toBe(true);
  await schedules.get('kept');
  expect(await schedules.put('kept', { cron: yearly, experiment })).toMatchObject({ paused: true, nextFirings: [] });
}, 240_000);
