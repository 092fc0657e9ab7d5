import { expect, test } from 'vitest';
import { cast, plans } from '../support/cast.ts';
import { finish, held } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

test('a stop waits for the model call that was sent, and sends none of those that wait for its slot', async () => {
  const answer = held(finish());
  const planner = plans({ a: [], b: [], c: [] });
  const model = await service.model(cast({ planner, a: answer, b: answer, c: answer }), { maxConcurrent: 1 });
  const id = await service.submit({ model: model.name, harness: 'parallel' });
  await service.event(id, 'session_started', 4);
  await until(answer.wasAsked);

  const stopped = service.stop();
  await until(() =>
    service.client.service().then(
      () => false,
      () => true,
    ),
  );
  await new Promise((resolve) => setTimeout(resolve, 1000));
  answer.release();
  await stopped;
  expect(model.requests).toHaveLength(2);

  await service.start();
  expect((await service.ended(id)).usage.turns).toBe(model.requests.length);
}, 120_000);
