import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { availableBackends } from '../support/backends.ts';
import { anyBackend } from '../support/home.ts';
import { fileCheck } from '../support/scripts.ts';
import { serviceForFile, type TestService } from '../support/service.ts';

const command = '"$PROCTOR_AGENT_FOLDER/start"';

/** An agent that makes the file `made`, and reports whether it could write to its own folder. */
function agentIn(service: TestService, name: string, made = 'solved') {
  const script = `#!/bin/sh\ntouch ${made}\ntouch "$PROCTOR_AGENT_FOLDER/spoilt"\nexit 0\n`;
  const folder = service.folder(name, { 'bin/agent': script });
  chmodSync(join(folder, 'bin/agent'), 0o755);
  symlinkSync('bin/agent', join(folder, 'start'));
  symlinkSync('/bin/sh', join(folder, 'shell'));
  return folder;
}

describe.each(await availableBackends())("a command's folder, on $name", ({ env }) => {
  const service = serviceForFile(env);
  const solvable = () => service.task({ checks: [fileCheck('solved')] });

  test('is mounted read-only with its modes and links, and is part of the key', async () => {
    const task = await solvable();
    const runWith = (folder: string) => service.json(['run', task, '--command', command, '--agent-folder', folder]);
    const [right, wrong] = [await runWith(agentIn(service, 'right')), await runWith(agentIn(service, 'wrong', 'x'))];

    expect([right, wrong].map(({ score }) => score.percent)).toEqual([100, 0]);
    expect((await service.events(right.id, 'exited'))[0].output).toMatch(/spoilt.*Read-only file system/);
    expect(wrong.setup).not.toBe(right.setup);
    expect(wrong.key).not.toBe(right.key);
    const again = await service.json(['agents', 'add', agentIn(service, 'renamed')]);
    expect(again.digest).toBe(right.spec.agent.folder);
  });

  if (env.PROCTOR_SANDBOX !== anyBackend.env.PROCTOR_SANDBOX) return;

  test("must be stored, and a task's digest will not do", async () => {
    const task = await solvable();
    await expect(service.submit({ task, agent: { command, folder: task } })).rejects.toThrow(/no stored folder/);
    const experiment = { name: 'x', tasks: [task], arms: { mine: { agent: { command, folder: task } } } };
    await expect(service.client.experiments.submit(experiment)).rejects.toThrow(/arm "mine": agent.folder: no stored/);
    await expect(service.client.uploadAgentFolder(Buffer.from('text'))).rejects.toThrow(/not a whole tar.gz/);
  });

  test('is uploaded by an experiment and a schedule, but not by a dry run', async () => {
    const task = await solvable();
    const file = join(agentIn(service, 'study/mine', 'solved too'), '../experiment.json');
    const write = (folder: string) =>
      writeFileSync(
        file,
        JSON.stringify({ tasks: [task], arms: { none: { agent: 'nothing' }, mine: { agent: { command, folder } } } }),
      );
    write('mine');
    const preview = await service.json(['experiment', file, '--dry-run']);
    const [digest] = /(?<="folder":")\w+/.exec(JSON.stringify(preview));
    await expect(service.client.agentFolder(digest)).rejects.toThrow(/no agent's folder/);

    const { arms } = await service.json(['experiment', file]);
    expect(arms.map(({ mean }) => mean)).toEqual([0, 1]);

    agentIn(service, 'study/nightly', 'solved nightly');
    write('nightly');
    const { experiment } = await service.json(['schedules', 'set', 'nightly', file, '--cron', '0 3 1 1 *']);
    expect(await service.client.agentFolder(experiment.arms.mine.agent.folder)).toMatchObject({ entries: 4 });
  });
});
