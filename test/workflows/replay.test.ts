import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { globSync } from 'tinyglobby';
import { beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import * as workflows from '../../workflows/index.ts';

const cwd = join(packageRoot, 'test');
const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
const names = globSync(['workflows/histories/*', 'releases/*/histories/*'], { cwd });
const recordings = names.map((name) => ({ name, ...JSON.parse(read(name)) }));

let workflowBundle: { code: string };
beforeAll(async () => {
  const logger = new DefaultLogger('ERROR', () => {});
  Runtime.install({ logger, telemetryOptions: { logging: { filter: { core: 'ERROR' }, forward: {} } } });
  workflowBundle = await bundleWorkflowCode({ workflowsPath: join(packageRoot, 'workflows/index.ts'), logger });
});

test('every workflow has a recorded history', () => {
  const types = recordings.map(({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType);
  expect(new Set(types.map(({ name }) => name))).toEqual(new Set(Object.keys(workflows)));
});

test("recorded histories replay on today's code, so runs in mid-flight survive an upgrade", async () => {
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, recordings)) errors.push(error?.message);

  expect(recordings.map(({ name }, index) => [name, errors[index]])).toEqual(
    recordings.map(({ name }) => [name, undefined]),
  );
});

test('a history that the code would not have made does not replay', async () => {
  const { history, workflowId } = JSON.parse(
    read('workflows/histories/steered.run.json').replace('"runCheck"', '"anotherStep"'),
  );
  await expect(Worker.runReplayHistory({ workflowBundle }, history, workflowId)).rejects.toThrow(/anotherStep/);
});
