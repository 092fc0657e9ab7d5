import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { readServiceFile } from '../../infra/service-file.ts';
import { fixture, Home } from '../support/home.ts';
import { isRunning, processTree } from '../support/processes.ts';
import { bash } from '../support/scripts.ts';
import { until } from '../support/service.ts';

test('a background service exits after a minute with nothing to do, but not while a run is unfinished', async () => {
  const [idle, busy] = [new Home(), new Home()];
  const model = await serveScriptedModel(() => bash('sleep 600', 600));
  await busy.json(['providers', 'add', 'scripted', '--base-url', model.baseUrl, '--scripted']);
  const run = await busy.json(['run', fixture('ledger'), '--model', 'scripted/model', '--detach']);
  onTestFinished(async () => {
    await busy.cli(['cancel', run.id]);
    for (const home of [idle, busy]) await home.cli(['stop']).then(() => home.remove());
    await model.close();
  });
  await idle.json(['runs']);
  const processes = processTree(readServiceFile(idle.path).pid);

  await sleep(50_000);
  expect(isRunning(processes[0])).toBe(true);
  await until(() => !processes.some(isRunning));

  expect(readServiceFile(idle.path)).toBeNull();
  await sleep(3000);
  expect(await busy.json(['status'])).toMatchObject({ running: true, unfinishedRuns: 1 });
}, 180_000);
