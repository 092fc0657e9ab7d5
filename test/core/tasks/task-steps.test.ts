import { expect, test } from 'vitest';
import { assignWave } from '../../../core/harness/waves.ts';
import { recordFor } from '../../../core/score.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { unreachedStep } from '../../../core/tasks/task-steps.ts';
import { finish, TestRun } from '../../support/test-run.ts';

const toml = 'steps = [{ name = "a", min_reward = { speed = 0.5 } }, { name = "b" }, { name = "c" }]';
const { steps, checks } = parseTaskFile(toml, 'task.toml');

function afterFirstStep(rewards?: Record<string, number>) {
  const run = new TestRun({}, { steps, checks }).wave().turn('step-1', [finish]);
  return run.append({ type: 'check', check: recordFor(checks[0], 'FAIL', ''), output: '', rewards });
}

test.each([
  [{ speed: 0.5 }, 1],
  [{ speed: 0.4 }, 0],
  [{ reward: 1 }, 0],
  [undefined, 0],
])('after the rewards %j, the next step has %i sessions', (rewards, sessions) => {
  expect(assignWave(afterFirstStep(rewards), 2)).toHaveLength(sessions);
});

test("steps that an outage kept the agent from are not the agent's zeros", () => {
  const run = afterFirstStep({ speed: 1 }).append({ type: 'failed', error: { source: 'provider', message: 'down' } });
  for (const check of checks.slice(1)) run.append({ type: 'check', check: unreachedStep(run, check), output: '' });
  expect(run.status.checks.map(({ status }) => status)).toEqual(['FAIL', 'SKIPPED', 'SKIPPED']);
});
