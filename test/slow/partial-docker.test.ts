import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { memoryFinding } from '../../infra/preflight/task.ts';
import { backends } from '../support/home.ts';
import { fileCheck } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const [docker, bubblewrap] = ['docker', 'bubblewrap'].map((wanted) => backends.find(({ name }) => name === wanted));

const files = {
  'environment/Dockerfile': 'FROM unpullable.invalid/toolchain:1\nRUN touch /built\n',
  'environment/docker-compose.yaml': `services:
    main: { depends_on: [db] }
    db: { image: unpullable.invalid/db:1, command: [sleep, infinity], init: true }`,
  'solution/solve.sh': 'touch done',
};
const inImage = (run: string) => ({ id: 'in-image', kind: 'command', run, needs_docker: true, weight: 3 });
const statuses = ({ checks }) => checks.map(({ status }) => status);

describe.skipIf(!bubblewrap)('without Docker', () => {
  const service = serviceForFile(bubblewrap?.env);
  const onlyTheWork = { id: 'only-the-work', kind: 'command', run: 'test "$(ls -A)" = done' };

  test('a free agent gets a partial score, and one that costs money is refused', async () => {
    const task = await service.task({ checks: [onlyTheWork, inImage('test -f /built')] }, files);
    const run = await service.run({ task, agent: 'solution' });

    expect(statuses(run)).toEqual(['PASS', 'SKIPPED']);
    expect(run).toMatchObject({ state: 'finished', score: { possible: 1, percent: null, partialPercent: 100 } });
    const model = await service.model(() => ({}));
    await expect(service.submit({ task, model: model.name })).rejects.toThrow(/takes Docker/);
    const { code, stdout } = await service.cli(['doctor', '--task', task]);
    expect([code, stdout]).toEqual([3, expect.stringMatching(/^task +fatal .*takes Docker/m)]);
  });

  test('a task that marks no check is refused whole', async () => {
    const task = await service.task({ checks: [onlyTheWork] }, files);
    await expect(service.submit({ task, agent: 'solution' })).rejects.toThrow(/takes Docker/);
  });
});

describe.skipIf(!docker)('with stand-ins for its images', () => {
  const image = docker?.env.PROCTOR_IMAGE;
  const substitutes = { 'unpullable.invalid/toolchain:1': image, 'unpullable.invalid/db:1': image };
  const PROCTOR_IMAGE_SUBSTITUTES = Object.entries(substitutes)
    .map((pair) => pair.join('='))
    .join(', ');
  const service = serviceForFile({ ...docker?.env, PROCTOR_IMAGE_SUBSTITUTES });

  test("doctor runs the task's solution, and the run records them", async () => {
    const task = await service.task({ checks: [fileCheck('done'), inImage('test -f /built')] }, files);
    const { checks } = await service.json(['doctor', '--task', task]);

    expect(checks.find(({ name }) => name === 'task').detail).toContain('a run may take 4.0 GiB');
    expect(checks.at(-1)).toMatchObject({ name: 'run', status: 'ok', detail: expect.stringContaining('4/4') });
    expect((await service.client.runs()).items[0].provenance.imageSubstitutes).toEqual(substitutes);
  });

  test('a check that fails is INFRA only once its sidecar is gone', async () => {
    const first = { ...inImage('false'), id: 'first' };
    const task = await service.task({ checks: [first, inImage('sleep 8; false')] }, files);
    const id = await service.submit({ task, agent: 'solution' });
    await service.event(id, 'check');
    const cli = (...args: string[]) => execFileSync('docker', args).toString().trim();
    cli('rm', '--force', cli('ps', '--quiet', '--filter', `name=${id}.*--db`));

    expect(statuses(await service.ended(id))).toEqual(['FAIL', 'INFRA']);
  });
});

test.each([
  [24_576, 'ok', null],
  [16_000, 'degraded', expect.stringContaining('PROCTOR_CONCURRENCY=2')],
  [4096, 'fatal', expect.stringContaining('6.0 GiB')],
])('an engine of %i MiB is %s for four runs of 6 GiB', (hasMb, status, remedy) => {
  expect(memoryFinding({ hasMb, needsMb: 6144, concurrency: 4 })).toMatchObject({ status, remedy });
});
