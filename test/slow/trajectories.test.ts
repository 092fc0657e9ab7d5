import { expect, test } from 'vitest';
import { trajectorySchema } from '../../core/atif/schema.ts';
import { cast, plans } from '../support/cast.ts';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const exported = async (id: string) => trajectorySchema.parse(await service.client.trajectory(id));

test('empty and repeated call ids each get their own result, also in a fork and a regrade', async () => {
  const calls = ['', 'same', 'same'].map((id, index) => ({
    id,
    name: 'bash',
    input: { command: `echo ${index} | tee f` },
  }));
  const model = await service.model(turns({ calls }));
  const run = await service.run({ model: model.name });
  const trajectory = trajectorySchema.parse(JSON.parse((await service.cli(['trajectory', run.id])).stdout));

  const { tool_calls, observation } = trajectory.steps[2];
  const resultOf = ({ tool_call_id }) => observation.results.find((each) => each.source_call_id === tool_call_id);
  expect(tool_calls.map((call) => resultOf(call).content.trim())).toEqual(['0', '1', '2']);
  expect(trajectory.extra.run).toEqual(run);

  const copied = async (id) =>
    (await exported((await service.ended(id)).id)).steps.map((step) => !!step.is_copied_context);
  expect(await copied((await service.client.fork(run.id, { turn: 1 })).id)).toEqual([true, true, true, false]);
  const { gradedBy } = await service.client.scoreByTurn(run.id, { start: true });
  expect(await copied(gradedBy)).toEqual([true, true, true, true]);
});

test("a parallel run's sessions are subagents, whose tokens add up to the run's", async () => {
  const model = await service.model(cast({ planner: plans({ a: [], b: [] }), a: turns(bash('touch a')) }));
  const run = await service.run({ model: model.name, harness: 'parallel', judge: { every: 1 } });
  const { subagent_trajectories, final_metrics } = await exported(run.id);

  expect(subagent_trajectories.map(({ trajectory_id }) => trajectory_id)).toEqual(
    run.sessions.map(({ id }) => `${run.id}/${id}`),
  );
  expect(run.checkpoints.total).toBeGreaterThan(0);
  expect(final_metrics.total_prompt_tokens).toBe(run.usage.inputTokens);
});
