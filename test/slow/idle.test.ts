import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { readServiceFile } from '../../infra/service-file.ts';
import { fixture, Home } from '../support/home.ts';
import { isRunning, processTree } from '../support/processes.ts';
import { yearly } from '../support/schedules.ts';
import { bash } from '../support/scripts.ts';
import { until } from '../support/service.ts';

test('a background service exits after a minute with nothing to do, but not with a run or a schedule', async () => {
  const [idle, busy, scheduled] = [new Home(), new Home(), new Home()];
  const model = await serveScriptedModel(() => bash('sleep 600', 600));
  await busy.json(['providers', 'add', 'scripted', '--base-url', model.baseUrl, '--scripted']);
  const run = await busy.json(['run', fixture('ledger'), '--model', 'scripted/model', '--detach']);
  onTestFinished(async () => {
    await busy.cli(['cancel', run.id]);
    for (const home of [idle, busy, scheduled]) await home.cli(['stop']).then(() => home.remove());
    await model.close();
  });
  for (const home of [scheduled, idle]) {
    home.folder('.', { 'e.json': JSON.stringify({ tasks: [fixture('ledger')], arms: { a: { agent: 'nothing' } } }) });
    await home.json(['schedules', 'set', 'nightly', 'e.json', '--cron', yearly]);
  }
  await idle.json(['schedules', 'pause', 'nightly']);
  const processes = processTree(readServiceFile(idle.path).pid);

  await sleep(50_000);
  expect(isRunning(processes[0])).toBe(true);
  await until(() => !processes.some(isRunning));

  expect(readServiceFile(idle.path)).toBeNull();
  await sleep(3000);
  expect(await busy.json(['status'])).toMatchObject({ running: true, unfinishedRuns: 1 });
  expect(await scheduled.json(['status'])).toMatchObject({ running: true, unfinishedRuns: 0 });
}, 300_000);
