import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { browserForFile, expectAsText, hostile } from '../support/browser.ts';
import { cast, plans } from '../support/cast.ts';
import { hostileName, hostileNameShown, makes, pricedModel, storeNamedTasks } from '../support/named-tasks.ts';
import { nightClosed, serveWebhook, webhookSecret, yearly } from '../support/schedules.ts';
import { call } from '../support/scripts.ts';
import { serviceForFile, TestService } from '../support/service.ts';

const service = serviceForFile();
const browser = browserForFile(service);
beforeAll(() => storeNamedTasks(service));

test('a schedule is made, run for three nights, plotted with its regression, changed and deleted', async () => {
  let files = (task: number): string => (task === 2 ? 'solved' : 'built solved');
  const model = await pricedModel(
    service,
    'nightly',
    1,
    makes((task) => files(task)),
  );
  const webhook = await serveWebhook();
  const { page, sees, press, review } = await browser.open('/schedules', { expected: /status of 40[04]/ });
  await sees('No schedules yet');
  await press('New schedule');
  await page.getByLabel('Schedule', { exact: true }).fill('new');
  await page.getByLabel('Cron').fill('every night');
  await page.getByLabel('Webhook').fill(webhook.url);
  await page.getByLabel('Name', { exact: true }).fill('prompts');
  await press('Choose all');
  await page.getByLabel('As a file').check();
  const experiment = page.getByLabel('The experiment');
  const drafted = await experiment.inputValue();
  const arms = JSON.stringify({ [hostileName]: { model } }).replace('\u202e', '\\u202e');
  await experiment.fill(
    drafted
      .replace('template: model_ab', `arms: ${arms}`)
      .replace('models: []', '')
      .replace('repeats: 3', 'repeats: 1'),
  );
  await sees('6 tasks × 1 arm × 1 repeat = 6 runs');
  await press('Save the schedule');
  await sees(/Refused:.*cron/s);
  await page.getByLabel('Cron').fill(yearly);
  await press('Save the schedule');
  await sees('No night yet');
  await review('schedule-empty');

  for (const [number, next] of [() => 'built solved', () => 'built', files].entries()) {
    await press('Run now');
    await nightClosed(service, 'new', number + 1);
    files = next;
  }
  const [trend, night] = ['Trend', 'Night 3'].map((name) => page.getByRole('region', { name, exact: true }));
  await sees(/regressed: score went from 100\.0% to 25\.0% on 6 tasks/, night);
  await sees(/^-75\.0 points/, night);
  await sees('delivered', night);
  await sees('regressed', trend);
  await sees(`${hostileNameShown} 25.0%`, trend);
  expect(await trend.locator('[aria-label=dot]').last().locator('circle').count()).toBe(3);
  await review('schedule');
  await press('Night 1');
  await sees(/averages 95\.8% on score/);

  await press('Pause');
  await press('Edit');
  await sees(/is stored\. Leave this empty to keep it\./);
  await sees('6 tasks × 1 arm × 1 repeat = 6 runs');
  expect(await page.content()).not.toContain(webhookSecret);
  await page.getByLabel('Time zone').fill('Europe/Berlin');
  await review('schedule-edit');
  await press('Save the schedule');
  await sees(`${yearly} (Europe/Berlin)`);
  expect(await service.client.schedules.get('new')).toMatchObject({
    paused: true,
    experiment: { arms: { [hostileName]: { model } } },
    webhook: expect.stringContaining(new URL(webhook.url).origin),
  });
  await press('Schedules');
  await sees('regressed', page.getByRole('table', { name: 'Schedules' }));
  await review('schedules');

  await press('new');
  await press('Delete');
  await press('Delete the schedule');
  await sees('No schedules yet');
}, 240_000);

test('a provider is added with a key that never comes back, priced, tried in preflight, and removed', async () => {
  const apiKey = 'sk-typed-into-the-dashboard';
  const sent = [];
  const server = await serveScriptedModel(({ headers }) => {
    sent.push(headers.authorization);
    return { status: 401, body: { error: { message: hostile } } };
  });
  onTestFinished(() => server.close());
  const { page, sees, press, review } = await browser.open('/providers', { expected: /status of 400/ });
  const answers: Promise<string>[] = [];
  page.on('response', (response) => answers.push(response.text().catch(() => '')));
  await press('Add a provider');
  await page.getByLabel('Name', { exact: true }).fill(hostileName);
  await page.getByLabel('Base URL').fill(server.baseUrl);
  await page.getByLabel('API key').fill(apiKey);
  await page.getByLabel('Default model').fill(hostile);
  await press('Save');
  await sees(/Refused:.*lower-case letters/s);
  await page.getByLabel('Name', { exact: true }).fill('acme');
  await press('Save');
  const row = page.getByRole('row', { name: /^acme/ });
  await sees('stored', row);
  await expectAsText(row.getByRole('cell', { name: /^<script>/ }));
  await review('providers');

  await press('Edit acme');
  expect(await page.getByLabel('API key').inputValue()).toBe('');
  await page.getByLabel('Default model').fill('coder');
  await review('provider-edit');
  await press('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await press('Prices at acme');
  await page.getByLabel('Input', { exact: true }).fill('0.25');
  await page.getByLabel('Output').fill('2');
  await review('provider-prices');
  await press('Save');
  await expect.poll(async () => (await service.client.model('acme/coder')).prices).toEqual({ input: 0.25, output: 2 });

  await press('Try acme');
  await sees('runnable');
  await sees('Data folder');
  const [{ name: worker, places }] = (await service.client.service()).workers;
  await page.getByRole('row', { name: new RegExp(`^${worker} open .* 0 of ${places}$`) }).waitFor();
  expect(sent).toEqual([]);
  await press('Try it');
  const trial = page.getByRole('region', { name: 'Try a set-up' });
  await sees('blocked', trial);
  await sees(/<script>alert\(1\)<\/script>/, trial.getByRole('row', { name: /^model fatal/ }));
  expect(new Set(sent)).toEqual(new Set([`Bearer ${apiKey}`]));
  await review('preflight');

  await press('Providers');
  await press('Edit acme');
  await page.getByLabel('Forget the stored key').check();
  await press('Save');
  await sees('none', row);
  await press('Remove acme');
  await press('Remove the provider');
  await row.waitFor({ state: 'detached' });
  expect((await Promise.all(answers)).join() + (await page.content())).not.toContain(apiKey);
});

test('two plans are matched by a model only at the press of a button', async () => {
  const [baseline, candidate] = await Promise.all(
    [
      { store: [], api: ['store'] },
      { server: [], docs: [] },
    ].map(async (plan) => {
      const { name: model } = await service.model(cast({ planner: plans(plan) }));
      return (await service.run({ task: 'cart-totals', model, harness: 'orchestrated' })).id;
    }),
  );
  const matches = [{ baseline: ['store', 'api'], candidate: ['server'], reason: hostile }];
  const matcher = await service.model(() => call('submit_matches', { matches }));
  const { page, sees, press, review } = await browser.open('/compare', { expected: /status of 400/ });
  await sees('Name two sets of runs');
  await press('Plans');
  await sees('Name two planned runs of one task');
  await page.getByLabel('Baseline').fill(baseline);
  await page.getByLabel('Candidate').fill(candidate);
  await press('Compare the plans');
  await sees(/the plans differ; name a model/);
  await page.getByLabel('Model').fill(matcher.name);
  await press('Compare the plans');
  const table = page.getByRole('table', { name: 'Matched subtasks' });
  await sees(/The matches are model-labelled/);
  await table.getByRole('row', { name: /store.*api.*server/ }).waitFor();
  await table.getByRole('row', { name: /Not in this plan.*docs/ }).waitFor();
  await expectAsText(table);
  await review('compare-plans');

  await page.reload();
  await sees(/the plans differ/);
  expect(matcher.requests).toHaveLength(1);
});

test("another installation's result folders are imported, and a broken one stops no other", async () => {
  const other = await TestService.start();
  onTestFinished(() => other.dispose());
  const task = await other.task();
  const runs = await Promise.all([1, 2].map((seed) => other.run({ task, agent: 'nothing', seed })));
  const [first, second] = runs.map(({ id }) => id);
  const folder = join(service.scratch, 'results');
  await other.json(['export', first, '--out', join(folder, 'deep')]);
  writeFileSync(join(folder, `${second}.tar.gz`), await other.client.results.export(second));
  const broken = join(folder, '<img src=planted>');
  cpSync(join(folder, 'deep', first), broken, { recursive: true });
  writeFileSync(join(broken, 'run.json'), '{');

  const { page, sees, press, review } = await browser.open('/import', { expected: /status of 400/ });
  const choose = async (button: string, path: string) => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(button)]);
    await chooser.setFiles(path);
  };
  await choose('Choose a folder', service.folder('photos', { 'cat.txt': 'A cat.' }));
  await sees('there is no result folder here');
  await review('import-empty');
  await choose('Choose a folder', folder);
  await sees('1 failed, 2 imported');
  await page.getByRole('row', { name: /failed.*run\.json.*<img src=planted>/ }).waitFor();
  await review('import');
  for (const { id, score } of runs)
    expect(await service.client.run(id)).toMatchObject({ score, importedAt: expect.any(String) });

  await choose('Choose archives', join(folder, `${second}.tar.gz`));
  await sees('1 already there');
});
