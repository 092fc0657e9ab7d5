import { expect, test } from 'vitest';
import { experimentEnded, tasksOn, usage } from '../support/experiments.ts';
import { bash, finish } from '../support/scripts.ts';
import { answer, patientService, shown } from './profiles.ts';

const service = patientService();

test('an experiment of the reference agent against agent pi ends in a report', async () => {
  // As Pi, the model fails the second task.
  const model = await service.model((request) => {
    const isPi = !request.body.tools.some((tool) => tool.function.name === 'finish');
    if (request.turn > 1) return { ...(isPi ? answer : finish()), usage };
    return { ...bash(isPi && shown(request).includes('Task 2.') ? 'true' : 'touch solved'), usage };
  });
  const { id } = await service.client.experiments.submit({
    name: 'agents',
    template: 'agent_ab',
    agents: ['reference', 'pi'],
    tasks: await tasksOn(service, 2),
    repeats: 1,
    defaults: { model: model.name },
  });
  await experimentEnded(service, id, 280_000);
  const report = await service.client.experiments.report(id);

  expect(report).toMatchObject({ final: true, ledger: { scored: 4 }, comparisons: [{ baseline: 'reference' }] });
  expect(report.arms).toMatchObject([
    { name: 'reference', mean: 1, tokens: 2000 },
    { name: 'pi', mean: 0.5, tokens: 2000 },
  ]);
  expect(report.warnings).toContainEqual(expect.stringMatching(/"pi".*judge/));
});
