import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import getPort from 'get-port';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { browserForFile } from '../support/browser.ts';
import { experimentEnded, experimentWhen } from '../support/experiments.ts';
import {
  hostileName,
  hostileNameShown,
  makes,
  pricedModel,
  storeNamedTasks,
  taskNames,
} from '../support/named-tasks.ts';
import { serviceForFile } from '../support/service.ts';

// A page finds a restarted service only on the same port.
const service = serviceForFile({ PROCTOR_PORT: String(await getPort()) });
const browser = browserForFile(service);

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const idIn = (page: Page) => /exp-\w+/.exec(page.url())[0];

let release = () => {};
const released = new Promise<void>((resolve) => {
  release = resolve;
});
beforeAll(async () => {
  await pricedModel(
    service,
    'small',
    0.5,
    makes((task) => (task === 1 ? 'built solved' : task < 5 ? 'built' : 'notes')),
  );
  const large = makes((task) => (task === 3 ? 'built' : 'built solved'));
  await pricedModel(service, 'large', 3, (request) => released.then(() => large(request)));
});

test('with nothing stored, each view says how to get something into it', async () => {
  const { visit, sees, review } = await browser.open('/experiments', { expected: /status of 404/ });
  await sees('No experiments yet');
  await review('experiments-empty');
  await visit('/experiments/new');
  await sees('No task is stored.');
  await visit('/leaderboard');
  await sees('No runs to rank yet');
  await review('leaderboard-empty');
  await visit('/experiments/exp-missing');
  await sees(/Not found:.*exp-missing/);
});

test('an experiment is made from a template, watched through a pause and a restart, and read to its verdict', async () => {
  await storeNamedTasks(service);
  const { page, sees, press, review } = await browser.open('/experiments', { expected: /status of 40[04]|net::ERR_/ });
  await press('New experiment');
  await page.getByLabel('Name', { exact: true }).fill('model-upgrade');
  await page.getByLabel('Model 1, the baseline').fill('small/coder');
  await page.getByLabel('Model 2').fill('lrage/coder');
  await press('Choose all');
  await sees(/did you mean "large"/);
  await page.getByLabel('Model 2').fill('large/coder');
  await page.getByLabel('Repeats').fill('2');
  await page.getByLabel('Margin').fill('0.05');
  await page.getByLabel('Cap in dollars').fill('20');
  await page.getByLabel('Margin').press('Enter');
  await sees('6 tasks × 2 arms × 2 repeats = 24 runs');
  await sees(/The smallest difference that it detects/);
  await review('experiment-new');
  expect((await service.client.experiments.list()).items).toEqual([]);

  await page.getByLabel('Pilot').fill('4');
  await press('Start the experiment');
  await page.getByRole('link', { name: /large\/coder, repeat 1: under way/ }).waitFor();
  await press('Pause');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  const id = idIn(page);
  expect((await service.client.experiments.get(id)).pause).toMatchObject({ by: 'operator' });
  release();
  await press('Resume');
  await experimentWhen(service, id, ({ pause }) => pause?.by === 'pilot');
  await sees('The pilot has ended.');
  await sees('Cost in all');
  await sees('No verdict yet: the experiment has not finished, with 4 of 24 runs scored.');
  await review('experiment-pilot');

  await service.kill();
  await sees('The service is not answering.');
  await press('Resume');
  await sees('Wait for it to restart');
  await press('Close');
  await sees('The pilot has ended.');
  await service.start();
  await press('Resume');
  await experimentEnded(service, id, 240_000);
  const report = await service.client.experiments.report(id);
  expect(report.summary).toMatch(/^large\/coder is higher than small\/coder on score: \+58\.3 points/);
  await sees(report.summary, region(page, 'Verdict'));
  await sees(/^\+58\.3 points \(\+.* to \+.*\)$/, region(page, 'Difference from small/coder'));
  await sees(/87\.5% for \$0\.1\d/, region(page, 'Score against cost'));
  await expect.poll(() => region(page, 'Runs').getByRole('link').count()).toBe(24);
  await sees(hostileNameShown, region(page, 'Runs'));
  await review('experiment-verdict');

  const { items: cells } = await service.client.experiments.cells(id, { task: 'csv-import' });
  expect(cells.map(({ task }) => task)).toEqual(Array(4).fill('csv-import'));
  await expect(service.client.experiments.cells(id, { task: 'other' })).rejects.toThrow('it has no "other"');
  await press('csv-import, small/coder, repeat 2: 25%');
  const [run] = cells.find(({ arm, repeat }) => arm === 'small/coder' && repeat === 2).runs;
  await page.waitForURL(`${service.file.url}/runs/${run}/checks`);
}, 420_000);

test('its flipped tasks stand side by side, and it can be read by another metric', async () => {
  const { page, sees, press, review } = await browser.open('/experiments');
  await sees('24/24');
  await review('experiments');
  await press('model-upgrade');
  await page.getByRole('link', { name: /^Flipped tasks/ }).click();
  await press('retry-queue');
  await sees('0/4 (0%)', region(page, 'small/coder'));
  await sees('4/4 (100%)', region(page, 'large/coder'));
  await sees(/work on task 5/, region(page, 'large/coder'));
  await review('experiment-flipped');

  await press('Evidence');
  await sees('Within tasks (permutation), decides');
  await review('experiment-evidence');
  await press('Design');
  await sees(/model: large\/coder/);
  await review('experiment-design');

  await press('Verdict');
  await page.getByLabel('Metric').selectOption('usd');
  await page.reload();
  await sees(/large\/coder is higher than small\/coder on usd/);
  await sees('This is not the metric that the experiment planned.');
  await review('experiment-by-cost');
});

test('the leaderboard ranks its arms, and leads to a comparison that asks what may differ', async () => {
  const { page, sees, press, review } = await browser.open('/leaderboard', { expected: /status of 400/ });
  const rows = page.getByRole('table', { name: 'Ranking' }).locator('tbody tr');
  await expect
    .poll(() => rows.allInnerTexts())
    .toEqual([
      expect.stringMatching(/^1\s+large\/coder.*87\.5%/s),
      expect.stringMatching(/^2\s+small\/coder.*29\.2%/s),
    ]);
  await sees(hostileNameShown, region(page, 'Each task'));
  await review('leaderboard');
  await press('date-ranges');
  await sees('0/2', region(page, 'Checks passed'));
  await review('leaderboard-task');

  await press('Clear');
  await region(page, 'Each task').waitFor();
  await press('Compare', rows.last());
  await sees(/cannot be compared fairly:.*--vary model/s);
  await review('compare-refused');
  await page.getByLabel('Vary').fill('model');
  await press('Compare the runs');
  await sees(/^candidate is lower than baseline on score: -58\.3 points/);
  await page.reload();
  await sees(/^candidate is lower than baseline/);
  await review('compare');
});

test('an experiment from a file is cancelled, taken up again and extended, and its names stay text', async () => {
  let hasQuota = false;
  const solves = makes(() => 'built solved');
  const quota = { status: 401, body: { error: { message: hostileName } } };
  const model = await pricedModel(service, 'metered', 1, (request) => (hasQuota ? solves(request) : quota));
  const spec = {
    name: hostileName,
    tasks: [hostileName],
    arms: { Task: { agent: 'nothing' }, [hostileName]: { model } },
  };
  const { page, sees, press, review } = await browser.open('/experiments/new?template=file');
  await page.getByLabel('The experiment').fill('arms: [');
  await sees(/is not valid YAML or JSON/);
  await page.getByLabel('The experiment').fill(JSON.stringify(spec).replaceAll('\u202e', '\\u202e'));
  await sees('1 task × 2 arms × 1 repeat = 2 runs');
  await press('Start the experiment');
  await sees('A provider paused it.');
  await review('experiment-refused');
  const id = idIn(page);

  await press('Cancel');
  await press('Cancel the experiment');
  await sees(/No verdict was reached/);
  hasQuota = true;
  await press('Retry');
  await press('Run them again');
  await experimentWhen(service, id, ({ state }) => state === 'finished');
  await press('Extend');
  await page.getByLabel('More repeats').fill('1');
  await page.getByLabel(taskNames[0]).check();
  await review('experiment-extend');
  await press('Extend the experiment');
  await sees('2 tasks × 2 arms × 2 repeats = 8 runs');
  await experimentWhen(service, id, ({ ledger }) => ledger.scored === 8);
  await sees(`${hostileNameShown} differs from Task on score: +100.0 points`);
  await sees(/allow for 2 looks/);
  expect(await page.locator('main :is(script, img)').count()).toBe(0);
  await review('experiment-hostile');

  await press('Leaderboard');
  await sees('nothing', region(page, 'Not ranked overall, for lack of shared tasks'));
  await region(page, 'Excluded')
    .getByText(/an attempt that its experiment made again/)
    .click();
  await sees(hostileNameShown, region(page, 'Excluded'));
  await review('leaderboard-exclusions');
});

test.each([
  ['model-upgrade', 'html-report'],
  [hostileName, 'html-report-hostile'],
])('report --html writes one file that has the plots and asks for nothing (%#)', async (name, view) => {
  const { id, summary } = await service.client.experiments.report(name);
  expect(await service.json(['report', id, '--html'])).toEqual({ file: `${id}.html`, gate: null });
  const file = join(service.scratch, `${id}.html`);

  const { page, sees, press, review } = await browser.open(`/experiments/${id}`, {
    expected: /^asked for file:\S+\.html$/,
  });
  const [saved] = await Promise.all([page.waitForEvent('download'), press('HTML')]);
  expect(readFileSync(await saved.path(), 'utf8')).toBe(readFileSync(file, 'utf8'));

  await page.goto(pathToFileURL(file).href);
  await sees(summary.replace('\u202e', '\\u202e'), region(page, 'Verdict'));
  await sees(/^\+\d+\.\d points/, page.getByRole('img', { name: /^Differences/ }));
  await sees('Cost a run', region(page, 'Score against cost'));
  await sees(hostileNameShown, page.getByRole('table', { name: 'Tasks that flipped' }));
  expect(await page.locator('script, img, a, button, iframe, [src]').count()).toBe(0);
  await review(view);
});

test('--html keeps the gate, refuses another format, and serves results from elsewhere', async () => {
  const gated = await service.cli([
    'report',
    'model-upgrade',
    '--metric',
    'turns',
    '--fail-on',
    'not-proven',
    '--html',
    'gated.html',
  ]);
  expect(gated.code).toBe(1);
  expect(readFileSync(join(service.scratch, 'gated.html'), 'utf8')).toContain('The gate failed:');
  expect(await service.cli(['report', 'model-upgrade', '--html', '--format', 'csv'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('disagree'),
  });

  const rows = [
    'task,arm,stars',
    ...['a', 'b', 'c'].flatMap((task) => [`${task},old,2`, `${task},</style>\u001b[31m,7`]),
  ];
  const folder = service.folder('rows', { 'rows.csv': rows.join('\n') });
  await service.json([
    'analyze',
    join(folder, 'rows.csv'),
    ...'--task-field task --arm-field arm --metric stars --range 0..10 --html'.split(' '),
  ]);
  const page = readFileSync(join(service.scratch, 'report.html'), 'utf8');
  expect(page).toMatch(/<text[^>]*>&lt;\/style&gt;\\u001b\[31m<\/text>.*<text[^>]*>\+5\b/);
  expect(page).not.toMatch(/points|(?!\n)\p{Cc}/u);
});
