import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { allOf, experimentEnded, experimentWhen, givesUp, solves, taskOf, tasksOn } from './experiments.ts';
import { historiesOf } from './histories.ts';
import { killMoments } from './kill-test.ts';
import { TestService } from './service.ts';

const concurrency = 4;

/** An experiment of two arms, during which the service gets SIGKILL at seeded moments that are spread over it. */
export async function experimentSurvivesKills({ tasks, repeats, kills }) {
  const service = await TestService.start();
  onTestFinished(() => service.dispose());
  const planned = 2 * tasks * repeats;
  const patience = 60_000 + 3000 * planned;
  const weak = await service.model((request) => (taskOf(request) % 2 ? solves : givesUp)(request));
  const strong = await service.model(solves);
  const started = Date.now();
  const { id } = await service.client.experiments.submit({
    name: 'kills',
    tasks: await tasksOn(service, tasks),
    repeats,
    concurrency,
    arms: { weak: { model: weak.name }, strong: { model: strong.name } },
  });

  for (const [index, { afterMs, tree }] of killMoments(5, kills).entries()) {
    const due = (planned * index) / (kills + 1);
    const { endedAt } = await experimentWhen(service, id, ({ ledger }) => ledger.scored > due, patience);
    expect(endedAt).toBeNull();
    await sleep(afterMs);
    await service.kill({ tree });
    await service.start();
  }

  const { ledger, retries, spent } = await experimentEnded(service, id, patience);
  const { experiments } = service.client;
  const cells = await allOf((page) => experiments.cells(id, page));
  const runs = await allOf((page) => service.client.runs({ experiment: id, ...page }));
  const requests = weak.requests.length + strong.requests.length;
  const histories = await historiesOf(service.temporal(), id);
  const longest = Math.max(...histories.map(({ events }) => events.length));
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(
    `${planned} runs, ${kills} kills: ${requests} requests, ${seconds} s, ${histories.length} histories of at most ${longest} events`,
  );

  expect(ledger).toEqual({ planned, scored: planned, partial: 0, errored: 0, cancelled: 0, pending: 0 });
  expect({ retries, tokens: spent.tokens }).toEqual({ retries: 0, tokens: planned * 1000 });
  expect(cells.flatMap((cell) => cell.runs).sort()).toEqual(runs.map((run) => run.id).sort());
  expect(
    new Set(runs.map(({ task, experiment }) => `${task.digest} ${experiment.arm} ${experiment.repeat}`)).size,
  ).toBe(planned);
  expect(runs.length).toBe(planned);
  // Only a call that was in flight at a kill can have been made twice.
  expect(requests).toBeLessThanOrEqual(planned + kills * concurrency);
  expect(histories.length).toBeGreaterThan(1);
  expect(longest).toBeLessThan(1000);
  const { arms, comparisons } = await experiments.report(id);
  expect([arms.map(({ mean }) => mean), comparisons[0].verdict]).toEqual([[0.5, 1], 'higher']);
}
