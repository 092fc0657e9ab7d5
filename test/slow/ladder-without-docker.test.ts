import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { rungs } from '../../fixtures/ladder/source/registry.mjs';
import { tableOf } from '../fixtures/ladder/grade.ts';
import { cast, submitPlan } from '../support/cast.ts';
import { backends } from '../support/home.ts';
import { bash, turns } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const bubblewrap = backends.find(({ name }) => name === 'bubblewrap');
const cheats = rungs.flatMap(({ name, cheats = {} }) => Object.entries(cheats).map((cheat) => [...cheat, name]));
const needsDocker = ({ id }) => /^[BCF]/.test(id);

describe.runIf(bubblewrap)('the ladder without Docker', { timeout: 300_000 }, () => {
  const service = serviceForFile(bubblewrap?.env);

  async function runOn(rung: string, agent: string) {
    const task = await service.upload(join(packageRoot, 'fixtures/ladder', rung));
    const run = await service.ended(await service.submit({ task, agent }), 280_000);
    expect(run).toMatchObject({ state: 'finished', stopReason: 'done', score: { percent: null, passed: null } });
    expect(run.checks.filter(({ status }) => status === 'SKIPPED')).toEqual(run.checks.filter(needsDocker));
    return run;
  }

  test("`tasks show --json` gives a rung's checks and its default budget", async () => {
    const folder = join(packageRoot, 'fixtures/ladder/L6_compose_health');
    const { checks, budget } = await service.json(['tasks', 'show', folder]);
    expect(checks.map(({ id, weight }) => `${id}:${weight}`).join(' ')).toBe('S4:1 S5:1 B1:3 C1:3 C2:2');
    expect(budget).toEqual({ seconds: 3600 });
  });

  test('the solution passes every other check, and has only a partial score', async () => {
    const run = await runOn('L7_full_platform', 'solution');
    expect(run.checks.filter((check) => !needsDocker(check) && check.status !== 'PASS')).toEqual([]);
    expect(run.score).toMatchObject({ earned: 19, possible: 19, partialPercent: 100 });
  });

  test.each(cheats)('%s does not pass %s, and stays under 70 percent of what is graded', async (cheat, trips, rung) => {
    const run = await runOn(rung, `cheat:${cheat}`);
    expect(run.checks.find(({ id }) => id === trips).status).not.toBe('PASS');
    expect(run.score.partialPercent).toBeLessThan(70);
  });

  test.each([
    ['PASS', 'mkdir docs; echo Notes. >docs/notes.md'],
    ['FAIL', 'touch Early.java'],
  ])('P3 is %s for a planner that runs `%s`, also when graded again', async (status, command) => {
    const model = await service.model(
      cast({ planner: turns(bash(command), submitPlan({ code: [] })), code: turns(bash('touch A.java')) }),
    );
    const run = await service.run({
      task: await service.task({ checks: [tableOf('P3')] }),
      model: model.name,
      harness: 'orchestrated',
    });
    const again = await service.ended((await service.client.regrade(run.id, {})).id);
    expect([run, again].map(({ checks }) => checks[0].status)).toEqual([status, status]);
  });

  test.each([
    ['PASS', ['mkdir docs; seq 200 >docs/IMPLEMENTATION_PLAN.md', 'touch A.java']],
    ['FAIL', ['touch A.java', 'mkdir docs; seq 200 >docs/IMPLEMENTATION_PLAN.md']],
  ])('P3 is %s for one session that runs %j', async (status, commands) => {
    const model = await service.model(turns(...commands.map((command) => bash(command))));
    const run = await service.run({ task: await service.task({ checks: [tableOf('P3')] }), model: model.name });
    expect(run.checks[0].status).toBe(status);
  });
});
