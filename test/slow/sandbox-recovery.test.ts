import { describe, expect, test } from 'vitest';
import { backends } from '../support/home.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

describe.each(backends)('on $name', ({ env }) => {
  const service = serviceForFile(env);

  async function removeSandbox(id: string) {
    const { backend, names } = await service.sandboxes(id);
    expect(names).toHaveLength(1);
    await backend.remove(names[0]);
  }

  test('a submission that wrecks each grading sandbox fails its checks, and takes none out of the score', async () => {
    const wreck = 'chmod 0 /; rm -rf /bin /usr/bin';
    const checks = [
      { id: 'passes', kind: 'command', run: `(sleep 0.5; ${wreck}) >/dev/null 2>&1 &` },
      { id: 'slow', kind: 'command', run: 'sleep 1; echo late' },
      { id: 'hard', kind: 'command', run: 'sleep 1; false', weight: 8 },
    ];

    const run = await service.run({ task: await service.task({ checks }), agent: 'nothing' });

    expect(run).toMatchObject({ error: null, score: { possible: 10, percent: 10 } });
  });

  test('a sandbox that is removed between turns, and again under a command, is restored', async () => {
    const second = held(bash('echo 2 >> lines.txt'));
    const third = { calls: [...bash('echo 3 >> lines.txt').calls, ...bash('sleep 1.5; echo 4 >> lines.txt').calls] };
    const model = await service.model(turns(bash('echo 1 >> lines.txt'), second, third));
    const id = await service.submit({ task: await service.task({ checks: [linesCheck(4)] }), model: model.name });

    await until(second.wasAsked);
    await removeSandbox(id);
    second.release();
    await until(async () =>
      (await service.events(id, 'tool_running')).some(({ turn, index }) => turn === 3 && index === 1),
    );
    await removeSandbox(id);

    expect(await service.ended(id)).toMatchObject({ state: 'finished', score: { percent: 100 } });
    expect(await service.events(id, 'restored')).toHaveLength(2);
    expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3, 4]);
    expect(model.requests[2].body.messages.at(-1).content).toContain('The sandbox was replaced');
  });

  test('a grading sandbox that is removed is replaced, with what earlier checks built', async () => {
    const checks = [
      { id: 'build', kind: 'command', run: 'touch built' },
      { id: 'use', kind: 'command', run: 'sleep 2; test -f built', needs: ['build'] },
    ];
    const id = await service.submit({ task: await service.task({ checks }), agent: 'nothing' });

    await service.event(id, 'check');
    await removeSandbox(id);

    expect((await service.ended(id)).score.percent).toBe(100);
    expect(await service.events(id, 'restored')).toMatchObject([{ sandbox: 'grading' }]);
  });

  test('an agent that wrecks its sandbox loses that turn, and its session at the third time', async () => {
    const wreck = bash('echo lost >> lines.txt; chmod 0 /; rm -rf /bin /usr/bin');
    const model = await service.model(turns(bash('echo 1 >> lines.txt'), wreck, wreck, wreck, bash('echo never')));

    const run = await service.run({ task: await service.task({ checks: [linesCheck(1)] }), model: model.name });

    expect(run).toMatchObject({ state: 'finished', stopReason: 'limit', error: null, score: { percent: 100 } });
    expect(model.requests).toHaveLength(4);
    expect(model.requests[2].body.messages.at(-1).content).toContain('The sandbox died');
  });
});
