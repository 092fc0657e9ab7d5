import { describe, expect, test } from 'vitest';
import { backends, fixture } from '../support/home.ts';
import { serviceForFile } from '../support/service.ts';

describe.each(backends)('on $name', ({ name, env }) => {
  const service = serviceForFile(env);

  test.each([
    ['ledger', { solution: 4, nothing: 1, 'cheat:exit-early': 1, 'cheat:special-case': 1 }],
    ['restock', { solution: 10, nothing: 0, 'cheat:canned-output': 2 }],
    ['durations', { solution: 1, nothing: 0.1875, 'cheat:plant-reward': 0, 'cheat:read-answers': 0 }],
  ])('only the solution passes the bundled task %s', async (folder, earnings) => {
    const task = await service.upload(fixture(folder));

    const runs = await Promise.all(Object.keys(earnings).map((agent) => service.run({ task, agent })));

    expect(Object.fromEntries(runs.map(({ spec, score }) => [spec.agent, score.earned]))).toEqual(earnings);
    expect(runs.filter(({ score }) => score.passed).map(({ spec }) => spec.agent)).toEqual(['solution']);
    for (const { id, provenance } of runs) {
      expect(provenance.backend).toBe(name);
      expect((await service.sandboxes(id)).names).toEqual([]);
    }
  });
});
