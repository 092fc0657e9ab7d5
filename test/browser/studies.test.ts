import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../activities/package-root.ts';
import { serveScriptedTrainer } from '../../infra/scripted-trainer.ts';
import { browserForFile, expectAsText, hostile } from '../support/browser.ts';
import { experimentEnded } from '../support/experiments.ts';
import { claim, does, reports, smallFinding } from '../support/findings.ts';
import { userMessages } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();
const browser = browserForFile(service);

/** Runs a study, and gives its view to `look` twice: in the dashboard, and in the report as a file. */
async function inBothPlaces(spec, look, meanwhile?) {
  const { kind } = spec.study;
  const folder = service.folder('files', { [`${kind}.json`]: JSON.stringify(spec) });
  const { id } = await service.json(['experiment', join(folder, `${kind}.json`), '--detach']);
  const tab = await browser.open(`/experiments/${id}`, { expected: /^asked for file:\S+\.html$/ });
  await meanwhile?.(tab);
  await experimentEnded(service, id);
  await service.cli(['report', id, '--html']);
  const region = (name: string) => tab.page.getByRole('region', { name, exact: true });
  await tab.press('Study');
  await look({ ...tab, region });
  await tab.review(`study-${kind}`);
  await tab.page.goto(pathToFileURL(join(service.scratch, `${id}.html`)).href);
  await look({ ...tab, region });
}

const modelThat = async (script) => ({ model: (await service.model(script)).name });

test('parity shows the gap in progress, and the tests that each side passes', async () => {
  const run = `for n in 1 2 3 4; do if [ $n = 1 ] || [ -f $n ]; then echo "ok $n"; else echo "not ok $n"; fi; done > /logs/verifier/r.tap
    echo 1..4 >> /logs/verifier/r.tap; ! grep -q "not ok" /logs/verifier/r.tap`;
  const checks = [{ id: 'oracle', kind: 'tests', run, report: '/logs/verifier/r.tap' }];
  const tasks = [await service.task({ checks }), await service.task({ checks })];
  const arms = { teacher: await modelThat(does('touch 2 3 4')), student: await modelThat(does('touch 2 3')) };
  await inBothPlaces({ tasks, arms, study: { kind: 'parity' } }, async ({ sees, region }) => {
    await sees(/^-33\.3 points/, region('Progress, against teacher'));
    await sees('task-2', region('Tests that pass'));
    await sees(/the teacher went 100\.0% and the student 66\.7%/, region('Parity'));
  });
});

test("fixes shows each attempt's three facts, and the reviewer's words as text", async () => {
  const reviewer = await modelThat(() => reports(claim(hostile, ['state'], 'grep -q stray state')));
  const arms = {
    careful: await modelThat(does('echo mended > state')),
    hasty: await modelThat(does('echo stray > state')),
  };
  const spec = { tasks: [await smallFinding(service)], arms, study: { kind: 'fixes', reviewer: reviewer.model } };
  await inBothPlaces(spec, async ({ sees, region }) => {
    await sees('careful (no rank)', region('Findings fixed'));
    const [, careful, hasty] = await region('Each attempt').getByRole('cell').allInnerTexts();
    expect([careful, hasty]).toEqual([
      expect.stringMatching(/closed\s+intact\s+clean/),
      expect.stringMatching(/intact\s+not clean/),
    ]);
    await expectAsText(region('What the reviewer claimed'));
  });
});

test('memory shows who revived a rejected idea, and what each arm was told', async () => {
  const task = join(packageRoot, 'fixtures/memory/due-dates.yaml');
  const { solution, cheats } = parse(readFileSync(task, 'utf8'));
  const defaults = await modelThat((request) =>
    does(userMessages(request)[0].includes('Ruled out') ? solution : cheats.revive)(request),
  );
  const spec = {
    tasks: [task],
    defaults,
    arms: { off: { memory: 'off' }, on: { memory: 'on' } },
    study: { kind: 'memory' },
  };
  await inBothPlaces(spec, async ({ sees, region }) => {
    await sees(/^-100\.0 points/, region('Re-proposal, against off'));
    await region('What each arm was told').getByText('due-dates').first().click();
    await sees(/Ruled out: moment/);
  });
});

test("support shows each round's runs, a trainer's refusal, and the task that training gained", async () => {
  const examples = (xs: number[]) => xs.map((x) => ({ input: [x], output: x * 100 }));
  const line = {
    id: 'scale',
    arguments: { x: 'int' },
    returns: 'int',
    train: examples([1, 2]),
    held_out: examples([7]),
  };
  const folder = service.folder('induction', { 'tasks.jsonl': JSON.stringify(line) });
  const { items } = await service.json(['tasks', 'induction', 'import', `${folder}/tasks.jsonl`, '--out', folder]);
  const { name: model, key } = await service.model(({ raw }) => ({
    text: `\`\`\`python\ndef solve(x):\n    return ${raw.model === 'trained' ? 'x * 100' : '0'}\n\`\`\``,
  }));
  let isMended = false;
  const trainer = await serveScriptedTrainer(() =>
    isMended
      ? { status: 200, body: { model: `${key}/trained` } }
      : { status: 400, body: { error: 'no such base model' } },
  );
  onTestFinished(trainer.close);
  const spec = {
    tasks: [items[0].folder],
    defaults: { agent: 'sample', samples: 3, model },
    arms: { verified: { reward: 'verified' } },
    trainer: { url: trainer.url, rounds: 1 },
    study: { kind: 'support', epsilon: 0.15 },
  };
  await inBothPlaces(
    spec,
    async ({ sees, region }) => {
      await sees('verified, round 1 (1 of 1 task in support)', region('pass@k'));
      await sees('verified, round 1', region('Tasks gained over verified, round 0'));
      expect(await region('Candidates that solve each task').getByRole('cell').allInnerTexts()).toEqual([
        'scale',
        expect.stringMatching(/^0 of 3\s*$/),
        expect.stringMatching(/^3 of 3\s+gained$/),
      ]);
    },
    async ({ page, sees, press, review }) => {
      await page.getByText(/The trainer paused it.*no such base model/s).waitFor({ timeout: 90_000 });
      await page.getByRole('img', { name: 'scale, verified, round 1, repeat 1: yet to start' }).waitFor();
      await review('experiment-rounds');
      isMended = true;
      await press('Resume');
      await sees('2 scored');
    },
  );
});
