import { expect, test } from 'vitest';
import { noParts, partsOf } from '../support/engine-parts.ts';
import { docker, serviceBehindRelay } from '../support/engine-relay.ts';
import { dockerfile, notesTask, web } from '../support/notes-stack.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { until } from '../support/service.ts';

test.runIf(docker)('an engine that goes away under a run with paid turns is waited out', async () => {
  const { service, cut, mend } = await serviceBehindRelay();
  const second = held(bash('echo 2 >> lines.txt'));
  const model = await service.model(turns(bash('echo 1 >> lines.txt'), second));
  const id = await service.submit({ task: await service.task({ checks: [linesCheck(2)] }), model: model.name });
  await until(second.wasAsked);

  cut();
  second.release();
  expect(await service.event(id, 'waiting', 2)).toMatchObject({ cause: 'engine' });
  await mend();

  expect(await service.ended(id)).toMatchObject({ state: 'finished', score: { percent: 100 } });
  expect(model.requests).toHaveLength(3);
});

test.runIf(docker)(
  'an engine that is lost for good during grading gives only a partial score',
  {
    timeout: 240_000,
  },
  async () => {
    const { service, cut, mend } = await serviceBehindRelay();
    const checks = [
      { id: 'before', kind: 'command', run: 'true' },
      { id: 'during', kind: 'command', run: 'sleep 20', weight: 3 },
    ];
    const id = await service.submit({ task: await service.task({ checks }), agent: 'nothing' });
    await service.event(id, 'check');

    cut();
    const run = await service.ended(id, 150_000);

    expect(run.checks.map(({ status }) => status)).toEqual(['PASS', 'INFRA']);
    expect(run).toMatchObject({
      error: { source: 'oracle' },
      score: { possible: 1, percent: null, partialPercent: 100 },
    });
    await mend();
    await until(async () => (await service.sandboxes(id)).names.length === 0, 45_000);
  },
);

test.runIf(docker)(
  "an engine that is lost under a submission's build is not its fault",
  { timeout: 300_000 },
  async () => {
    const { service, cut, mend } = await serviceBehindRelay();
    const task = notesTask({
      services: { a: { build: { dockerfile: 'sound' } }, web },
      workspace: { sound: dockerfile, Dockerfile: `${dockerfile}RUN sleep 600` },
    });
    const id = await service.submit({ task: await service.task(...task), agent: 'nothing' });
    await until(async () => (await partsOf(id)).images.length > 0, 90_000);

    cut();
    const run = await service.ended(id, 150_000);

    expect(run.checks.map(({ status }) => status)).toEqual(Array(4).fill('INFRA'));
    await mend();
    await expect.poll(() => partsOf(id), { timeout: 45_000 }).toEqual(noParts);
  },
);
