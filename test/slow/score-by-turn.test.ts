import { expect, test } from 'vitest';
import { historiesOf } from '../support/histories.ts';
import { bash } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

test('grading many snapshots survives a cancellation and a kill, and keeps its history short', async () => {
  const checks = [5, 10, 15, 20, 25, 30, 35, 40].map((least) => ({
    id: `at-${least}`,
    kind: 'command',
    run: `test -f ${least}`,
  }));
  const model = await service.model(({ turn }) => bash(`touch ${turn}`));
  const { id } = await service.run({
    task: await service.task({ checks }),
    model: model.name,
    budget: { turns: 44 },
    judge: false,
  });

  const abandoned = await service.client.scoreByTurn(id, { start: true });
  await service.cancel(abandoned.gradedBy);
  const { gradedBy } = await service.client.scoreByTurn(id, { start: true });
  await service.event(gradedBy, 'snapshot_check', 20);
  await service.kill({ tree: true });
  await service.start();
  await service.ended(gradedBy, 200_000);

  const { points, state } = await service.client.scoreByTurn(id);
  expect([state, points.length]).toEqual(['finished', 45]);
  expect(points.flatMap(({ turn, won, lost }) => [...won, ...lost].map((check) => `${check} ${turn}`))).toEqual(
    checks.map(({ id }) => `${id} ${id.slice('at-'.length)}`),
  );
  expect(await service.events(gradedBy, 'snapshot_check')).toHaveLength(44 * checks.length);
  const lengths = (await historiesOf(service.temporal(), gradedBy)).map(({ events }) => events.length);
  expect(lengths).toHaveLength(2);
  expect(Math.max(...lengths)).toBeLessThan(2100);
}, 300_000);
