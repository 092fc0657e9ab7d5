import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { bash, finish, linesCheck } from './scripts.ts';
import { TestService, until } from './service.ts';

const lines = 29;
const kills = 10;

export function killMoments(seed: number, numRuns: number) {
  return fc.sample(fc.noBias(fc.record({ afterMs: fc.nat(450), tree: fc.boolean() })), { seed, numRuns });
}

/** Gives the milliseconds from the restart until the run, which must still be at work, has made progress. */
export async function killAndRestart(service: TestService, id: string, { tree }: { tree: boolean }) {
  const steps = ['session_started', 'reply', 'results', 'checkpoint', 'merged', 'smoke'];
  const committed = async () => (await service.events(id)).filter(({ type }) => steps.includes(type)).length;
  expect((await service.client.run(id)).stopReason).toBeNull();
  await service.kill({ tree });
  const restart = Date.now();
  await service.start();
  const before = await committed();
  await until(async () => (await committed()) > before);
  return Date.now() - restart;
}

/** One run of 30 turns, during which the service gets SIGKILL at seeded random moments. */
export async function survivesKills(env: Record<string, string>, seed: number) {
  const service = await TestService.start(env);
  onTestFinished(() => service.dispose());
  // A turn takes about 0.4 s, spread over the model, the command before and after its effect, and the commit.
  const model = await service.model(async ({ turn }) => {
    await sleep(120);
    return turn <= lines ? bash(`sleep 0.1; echo ${turn} >> lines.txt; sleep 0.1`) : finish();
  });
  const id = await service.submit({
    task: await service.task({ checks: [linesCheck(lines)] }),
    model: model.name,
    judge: false,
  });

  const recoveries = [];
  await until(() => model.requests.length > 0);
  for (const moment of killMoments(seed, kills)) {
    await sleep(moment.afterMs);
    recoveries.push(await killAndRestart(service, id, moment));
  }

  const run = await service.ended(id);
  console.log(`${env.PROCTOR_SANDBOX}: ${model.requests.length} requests; resumed after ${recoveries.join(', ')} ms`);
  expect(run).toMatchObject({ state: 'finished', stopReason: 'done', usage: { turns: 30 }, score: { percent: 100 } });
  expect((await service.client.diff(id)).toString().match(/^\+\d+$/gm)).toEqual(
    Array.from({ length: lines }, (_, index) => `+${index + 1}`),
  );
  expect(model.requests.length).toBeLessThanOrEqual(30 + kills);
  expect(Math.max(...recoveries)).toBeLessThan(10_000);
  expect((await service.sandboxes(id)).names).toEqual([]);
}
