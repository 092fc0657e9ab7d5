import { expect, onTestFinished, test } from 'vitest';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { cast } from '../support/cast.ts';
import { sessionHistories } from '../support/histories.ts';
import { bash, finish, linesCheck } from '../support/scripts.ts';
import { TestService } from '../support/service.ts';

test('a run of 2,000 turns finishes, and no history grows with it', async () => {
  const service = await TestService.start();
  const model = await serveScriptedModel(
    cast({ main: ({ turn }) => (turn < 2000 ? bash(`echo ${turn} >> lines.txt`) : finish()) }),
  );
  onTestFinished(() => service.dispose().then(model.close));
  await service.client.addProvider({ key: 'scripted', baseUrl: model.baseUrl, scripted: true });
  const task = await service.task({ checks: [linesCheck(1999)] });
  const id = await service.submit({ task, model: 'scripted/model', budget: { turns: 2000 } });

  const run = await service.ended(id, 1_100_000);

  expect(run).toMatchObject({ stopReason: 'done', usage: { turns: 2000 }, score: { percent: 100 } });
  const temporal = service.temporal();
  const lengths = (await sessionHistories(temporal, id)).map(({ events }) => events.length);
  const { historyLength } = await temporal.workflow.getHandle(id).describe();
  console.log(`run: ${historyLength} events; session: ${lengths.length} histories of at most ${Math.max(...lengths)}`);
  expect(historyLength).toBeLessThan(100);
  // How many depends on the machine, since quick turns share an activity.
  expect(lengths.length).toBeGreaterThan(1);
  expect(Math.max(...lengths)).toBeLessThan(350);
}, 1_200_000);
