import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { availableBackends } from '../support/backends.ts';
import { loopAgent as agent, answer } from '../support/command-agent.ts';
import { bash, held, linesCheck, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const reward = (check: string) => `#!/bin/sh\n${check}\necho $((!$?)) >/logs/verifier/reward.txt`;

describe.each(await availableBackends())('a command agent, on $name', ({ name, env }) => {
  const service = serviceForFile(env);
  const upload = (folder: string, files: Record<string, string>) => service.upload(service.folder(folder, files));

  const mishaps = {
    'the service is stopped': async (_id: string, release: () => void) => {
      setTimeout(release, 1500);
      await service.stop();
      await service.start();
    },
    'its sandbox is removed': async (id: string, release: () => void) => {
      const { backend, names } = await service.sandboxes(id);
      await backend.remove(names[0]);
      await sleep(1500);
      release();
    },
  };

  test.each(Object.keys(mishaps))('keeps the reply that is at the provider when %s', async (mishap) => {
    const first = held(bash('echo 1 >> lines.txt'));
    const model = await service.model(turns(first, answer));
    const id = await service.submit({
      task: await service.task({ checks: [linesCheck(1)] }),
      agent,
      model: model.name,
    });
    await until(first.wasAsked);
    await mishaps[mishap](id, first.release);

    expect(await service.ended(id)).toMatchObject({ stopReason: 'done', score: { percent: 100 }, usage: { turns: 2 } });
    expect([model.requests.length, (await service.events(id, 'launched')).length]).toEqual([2, 2]);
  });

  test.runIf(name === 'docker')("works through steps as the task's user, and its servers stay up", async () => {
    const isUp = 'cat /proc/[0-9]*/cmdline | tr "\\0" " " | grep -q "sleep 98[7]"';
    const task = await upload('steps', {
      'task.toml': 'agent.user = "dev"\n[[steps]]\nname = "one"\n[[steps]]\nname = "two"',
      'environment/Dockerfile': `FROM ${env.PROCTOR_IMAGE}\nRUN useradd -m dev && mkdir -p /app && chown dev /app`,
      'steps/one/instruction.md': 'setsid sleep 987 >/dev/null 2>&1 &',
      'steps/one/tests/test.sh': reward(isUp),
      'steps/two/instruction.md': 'id -un >who',
      'steps/two/tests/test.sh': reward(`grep -qx dev who && ${isUp}`),
    });
    const model = await service.model(turns(({ body }) => bash(body.messages[0].content), answer));

    expect(await service.run({ task, agent, model: model.name })).toMatchObject({ score: { percent: 100 } });
  });

  test('cannot put off the grading of a stateful task by leaving a call at the provider', async () => {
    const task = await upload('stateful', {
      'task.toml': '[environment]\nnetwork_mode = "no-network"',
      'instruction.md': 'Do the work.',
      'tests/test.sh': reward('true'),
    });
    const never = held(answer);
    const model = await service.model(never);
    const leaving = { ...agent, command: `timeout 3 ${agent.command}; true` };
    const id = await service.submit({ task, agent: leaving, model: model.name, budget: { seconds: 6 } });
    const run = await service.ended(id, 40_000).finally(never.release);

    expect(run).toMatchObject({ state: 'finished', provenance: { stateful: true } });
  });
});
