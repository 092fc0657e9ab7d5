import { describe, expect, test } from 'vitest';
import { backends } from '../support/home.ts';
import { turns } from '../support/scripts.ts';
import { answer, cast, patientService, profiles } from './profiles.ts';

describe.each(backends.filter(({ name }) => name === 'docker'))('on $name', ({ env }) => {
  const service = patientService(env);

  test.each(profiles)('agent $name works as a user who is not root, and has no home', async (profile) => {
    const { spec } = await cast(service, profile, turns(profile.shell('id -un > who'), answer));
    const dockerfile = `FROM ${env.PROCTOR_IMAGE}\nRUN useradd dev && install -d -o dev /app\nWORKDIR /app\nUSER dev`;
    const checks = [{ id: 'who', kind: 'command', run: 'grep -x dev who' }];
    const run = await service.run({
      ...spec,
      task: await service.task({ checks }, { 'environment/Dockerfile': dockerfile }),
    });

    expect(run).toMatchObject({ stopReason: 'done', score: { percent: 100 } });
    expect(await service.events(run.id, 'exited')).toMatchObject([{ exitCode: 0, saved: expect.any(String) }]);
  });
});
