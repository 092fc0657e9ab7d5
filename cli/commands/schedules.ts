import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Client } from '../../api/client.ts';
import type { Night } from '../../core/schedules/night.ts';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { formatExperiment } from '../experiments/format.ts';
import { watchExperiment } from '../experiments/watch.ts';
import { Follower } from '../follow.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { exitCodes, note, print } from '../output.ts';
import { formatNight, formatSchedule, formatSchedules } from '../schedules/format.ts';
import { setSchedule } from '../schedules/set-schedule.ts';
import { collect } from '../spec-options.ts';

const pollMs = 250;

export function define(schedules: Command): void {
  const onOne = (name: string, description: string): Command =>
    schedules.command(name).description(description).argument('<name>', "the schedule's name");

  schedules
    .command('list', { isDefault: true })
    .description('list schedules, with the next firing and the last night')
    .action(async () => print(await (await connect()).schedules.list(), ({ items }) => formatSchedules(items)));

  onOne('set', 'create a schedule, or change what is given')
    .argument('[file]', 'an experiment in YAML or JSON')
    .option('--cron <cron>', 'when it fires, such as "0 3 * * *"')
    .option('--time-zone <zone>', "such as Europe/Berlin (default: this machine's)")
    .option('--catch-up <seconds>', 'how late a missed firing may still be made (default: a day)', number)
    .option('--pin-tasks', 'keep the tasks as they are now')
    .option('--no-pin-tasks', 'take the newest upload of each task at each firing (the default)')
    .option('--baseline <experiment>', 'compare each night with this one')
    .option('--no-baseline', 'compare each night with the one before (the default)')
    .option('--webhook <url>', 'where to post a regression or a failure')
    .option('--no-webhook', 'forget the webhook')
    .option('--set <key=value>', 'one field of the experiment, such as budget.usd=50; repeatable', collect)
    .action(setSchedule);

  onOne('show', 'show its next firings and its nights')
    .option('--limit <n>', 'how many nights', number, 14)
    .option('--after <night>', 'start below this one')
    .action(async (name: string, query: { limit: number; after?: string }) => {
      const { schedules } = await connect();
      const { items: nights, next } = await schedules.nights(name, query);
      print({ ...(await schedules.get(name)), nights }, formatSchedule);
      if (next) note(`There are more: add --after ${next}`);
    });

  onOne('trigger', 'begin a night now')
    .option('--wait', 'wait for its end; exit 1 if it regressed or failed its gate, and 3 if it failed')
    .action(async (name: string, { wait }: { wait?: boolean }) => {
      const client = await connect();
      await lendKeys(client);
      const begun = await client.schedules.trigger(name);
      const night = wait ? await awaitNight(client, begun) : begun;
      print(night, formatNight);
      if (night.state === 'regressed' || night.state === 'gated') process.exitCode = exitCodes.gate;
      else if (night.state === 'failed' || (wait && !night.endedAt)) process.exitCode = exitCodes.infrastructure;
    });

  onOne('pause', 'fire no more; a night that has begun goes on').action(async (name: string) =>
    print(await (await connect()).schedules.control(name, 'pause'), formatSchedule),
  );

  onOne('resume', 'fire again').action(async (name: string) => {
    const client = await connect();
    await lendKeys(client);
    print(await client.schedules.control(name, 'resume'), formatSchedule);
  });

  onOne('delete', 'delete it and its nights; their experiments stay').action(async (name: string) => {
    const deleted = await (await connect()).schedules.delete(name);
    print(deleted, () => `Deleted ${name}. Its experiments stay.`);
    const { experiment, endedAt } = deleted.lastNight ?? {};
    if (experiment && !endedAt) note(`${experiment} goes on; end it with: proctor experiments cancel ${experiment}`);
  });
}

/** Until the night has ended and each alert has been tried, or its experiment has paused and waits for the user. */
async function awaitNight(client: Client, { schedule, number }: Night): Promise<Night> {
  const follower = new Follower(client);
  for (let isWatched = false; ; await sleep(pollMs)) {
    const night = await follower.ask(({ schedules }) => schedules.night(schedule, number));
    const isUntried = night.alerts.some(({ delivery, attempts }) => delivery === 'pending' && attempts === 0);
    if (night.endedAt && !isUntried) return night;
    if (isWatched || !night.experiment) continue;
    isWatched = true;
    detachOnInterrupt([night.experiment], 'experiment');
    const experiment = await watchExperiment(follower, night.experiment);
    if (!experiment.pause) continue;
    note(formatExperiment(experiment));
    return night;
  }
}
