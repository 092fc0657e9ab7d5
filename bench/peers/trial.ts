import { note } from '../../cli/output.ts';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { type Cost, costPerRun } from '../cost.ts';
import { withFolder } from '../service.ts';
import { appending, commandsPerRun } from '../work.ts';
import type { Harness, Job } from './harness.ts';

type Size = Pick<Job, 'runs' | 'image'>;

/** Throws unless the harness grades the work, and has done all of it. */
export async function timeHarness(harness: Harness, size: Size): Promise<Cost> {
  note('    one run that leaves out a command');
  // It also fills the harness's caches.
  const control = await attempt(harness, { ...size, runs: 1 }, commandsPerRun - 1);
  if (control.passed > 0) throw new Error('a run that left out a command passed its check');

  note(`    ${size.runs} runs`);
  const { passed, cost } = await attempt(harness, size, commandsPerRun);
  if (passed < size.runs) throw new Error(`only ${passed} of ${size.runs} runs passed`);
  return cost;
}

async function attempt(harness: Harness, size: Size, commands: number): Promise<{ passed: number; cost: Cost }> {
  const { runs } = size;
  const script = appending(commands);
  let requests = 0;
  const model = await serveScriptedModel((request) => {
    requests += 1;
    return script(request);
  });
  return withFolder(async (folder) => {
    const job = await harness({ ...size, folder, baseUrl: model.baseUrl });
    const cost = await costPerRun(runs, job.run);
    const verdicts = await job.verdicts();
    if (verdicts.length !== runs) throw new Error(`${verdicts.length} of ${runs} runs were graded`);
    const expected = runs * (commands + 1);
    if (requests !== expected) throw new Error(`the model had ${requests} requests, and not ${expected}`);
    return { passed: verdicts.filter(Boolean).length, cost };
  }).finally(model.close);
}
