import { setTimeout as sleep } from 'node:timers/promises';
import Docker from 'dockerode';
import { test } from 'vitest';
import { backends } from '../support/home.ts';
import { processTree, signalAll } from '../support/processes.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

/** Longer than the heartbeat, the workflow task, the lease, and the provider's, the command's and the run's limits here. */
const freezeMs = 35_000;

test.concurrent.for(backends)(
  'freezing every process on $name, as a closed laptop does, costs no turn, time or score',
  { timeout: 150_000 },
  async ({ name, env }, { expect, onTestFinished }) => {
    const service = await TestService.start(env);
    onTestFinished(() => service.dispose());
    const task = await service.task({ checks: [linesCheck(2)] });
    const reply = held(bash('echo 2 >> lines.txt'));
    const asking = await service.model(turns(bash('echo 1 >> lines.txt'), reply), { timeoutSeconds: 20 });
    const slowCommand = held(
      bash('echo 1 >> lines.txt; for i in $(seq 40); do sleep 0.1; done; echo 2 >> lines.txt', 20),
    );
    const running = await service.model(turns(slowCommand));

    const inModelCall = await service.submit({ task, model: asking.name, budget: { seconds: 30 } });
    await until(reply.wasAsked);
    const inCommand = await service.submit({ task, model: running.name, budget: { seconds: 30 } });
    await until(slowCommand.wasAsked);
    const names = (await Promise.all([inModelCall, inCommand].map((id) => service.sandboxes(id)))).flatMap(
      (found) => found.names,
    );
    const listed = name === 'docker' ? await new Docker().listContainers() : [];
    const containers = listed
      .filter(({ Labels }) => names.includes(Labels['proctor.sandbox']))
      .map(({ Id }) => new Docker().getContainer(Id));
    expect(containers).toHaveLength(name === 'docker' ? 2 : 0);
    slowCommand.release();
    await service.event(inCommand, 'tool_running');

    const processes = processTree(service.process.pid);
    signalAll(processes, 'SIGSTOP');
    try {
      await Promise.all(containers.map((container) => container.pause()));
      await sleep(freezeMs);
      await Promise.all(containers.map((container) => container.unpause()));
    } finally {
      signalAll(processes, 'SIGCONT');
    }
    // By now Temporal has given up on the attempt that is waiting for this reply.
    await sleep(3000);
    reply.release();

    for (const id of [inModelCall, inCommand]) {
      const run = await service.ended(id);
      expect(run).toMatchObject({ state: 'finished', stopReason: 'done', score: { percent: 100 } });
      expect(run.usage.workingSeconds).toBeLessThan(20);
      expect((await service.events(id)).filter(({ type }) => type === 'waiting' || type === 'restored')).toEqual([]);
    }
    expect(asking.requests.map(({ turn }) => turn)).toEqual([1, 2, 3]);
    expect(running.requests.map(({ turn }) => turn)).toEqual([1, 2]);
  },
);
