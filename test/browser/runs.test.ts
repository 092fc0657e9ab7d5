import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { browserForFile, expectAsText, hostile } from '../support/browser.ts';
import { cast, sentTo } from '../support/cast.ts';
import { fixture } from '../support/home.ts';
import { ledgerStory, secondTry } from '../support/ledger-story.ts';
import { bash, call, finish, held, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();
const browser = browserForFile(service);

/** The turn that is at the top of the transcript. */
const topTurn = (page) =>
  page.locator('.scroller').evaluate((scroller) => {
    const { top } = scroller.getBoundingClientRect();
    return [...scroller.querySelectorAll('article')].find((turn) => turn.getBoundingClientRect().bottom > top + 1)
      ?.ariaLabel;
  });
const idIn = (url: string) => new URL(url).pathname.split('/')[2];

test('with no task stored, the form says how to store one; a wrong id says so', async () => {
  const { visit, sees } = await browser.open('/runs/new', { expected: /status of 404/ });
  await sees('proctor tasks add');
  await visit('/runs/run-none');
  await sees('there is no run "run-none"');
});

describe('one parallel run', () => {
  const atSecondTry = held(secondTry);
  let model: Awaited<ReturnType<typeof service.model>>;
  let id: string;
  beforeAll(async () => {
    await service.upload(fixture('ledger'));
    model = await service.model(ledgerStory(atSecondTry), { key: 'scripted' });
    await service.client.model('scripted/model', { prices: { input: 3, output: 15 }, contextWindow: 128_000 });
  });

  test('is submitted, watched, steered, paused and resumed', async () => {
    const { page, sees, press, review } = await browser.open('/runs', { expected: /status of 400/ });
    await press('New run');
    await sees('hidden-tests', page.getByRole('region', { name: 'Its checks' }));
    await sees('600 s', page.getByRole('region', { name: 'Its default budget' }));
    await press('Start the run');
    await sees('the reference agent needs one');
    await page.getByLabel('Model', { exact: true }).fill('scripted/model');
    await page.getByLabel('Harness').selectOption('parallel');
    await page.getByLabel('Turns', { exact: true }).fill('40');
    await page.getByLabel('Dollars').fill('0.5');
    await page.getByLabel('Turns between checkpoints').fill('2');
    await press('Add a file');
    await page.getByLabel('Path').fill('AGENTS.md');
    await page.getByLabel('Text', { exact: true }).fill('Keep the tests passing.');
    await review('new-run');
    await press('Start the run');

    await page.waitForURL(/transcript$/);
    id = idIn(page.url());
    expect((await service.client.run(id)).spec).toMatchObject({
      ...{ harness: 'parallel', judge: { every: 2 }, budget: { turns: 40, usd: 0.5, seconds: 600 } },
      files: { 'AGENTS.md': 'Keep the tests passing.' },
    });
    await until(atSecondTry.wasAsked, 60_000);
    const region = (name: string) => page.getByRole('region', { name, exact: true });
    await sees('Judge on subtask-round: off track', region('Transcript'));
    await sees(/not ok \d - rounds/, region('Transcript'));
    await sees('off track', region('Judge'));
    await sees('Math.round sends every half upwards.', region('Lessons'));
    await sees('8 of 40', region('Budget'));
    await region('Plan').getByRole('link', { name: 'round running wave 2, needs reproduce' }).waitFor();
    await sees('Dispatch', page.locator('[aria-current=step]'));
    const { temporalUiUrl } = service.file;
    expect(await page.getByRole('link', { name: 'Temporal UI' }).getAttribute('href')).toBe(
      `${temporalUiUrl}/namespaces/default/workflows/${id}`,
    );

    await page.getByLabel("Message for the agent's next turn").fill('Leave the public functions as they are.');
    await page.getByLabel('To', { exact: true }).selectOption('round');
    await press('Intervene');
    await sees('Operator to subtask-round');
    await review('run-live');

    await press('Pause');
    await sees('paused', page.getByRole('status'));
    atSecondTry.release();
    await service.event(id, 'released');
    expect(sentTo(model, 'round')).toHaveLength(3);
    await press('Resume');
    await sees('finished', page.getByRole('status'));
    expect(userMessages(sentTo(model, 'round')[3]).join()).toContain('Leave the public functions as they are.');
    await sees('finished: 1/4 (25%)', region('Transcript'));
  });

  test('shows its checks, subtasks, diffs, files and provenance, each at an address of its own', async () => {
    const { page, sees, press, review } = await browser.open(`/runs/${id}`);
    const row = (name: string | RegExp) => page.getByRole('row', { name });
    await sees('failed', row(/never returns negative zero/));
    await review('run-checks');

    await press('Plan');
    await sees('Halves now round to the even cent.', row(/subtask-round/));
    await review('run-plan');
    await press('Diff of subtask round');
    await sees(/^\+.*Math\.abs/, page.locator('[data-tone=good]'));
    await sees(/^-.*Math\.round/, page.locator('[data-tone=bad]'));
    expect(await page.locator('.file-diff').count()).toBe(1);

    const { runTurn } = (await service.events(id, 'reply')).find(({ session }) => session === 'subtask-round');
    await page.getByLabel('Changes of').selectOption(`turn ${runTurn}`);
    await page.reload();
    await sees(/^\+.*Math\.floor/);
    await page.getByLabel('Changes of').selectOption('');
    await sees('3 files');
    await review('run-changes');
    const [patch] = await Promise.all([page.waitForEvent('download'), press('Patch')]);
    expect(readFileSync(await patch.path())).toEqual(await service.client.diff(id));

    await press('Files');
    await page.getByText('docs', { exact: true }).click();
    await press('cases.jsonl');
    await sees('{ "amount": 3.5, "cents": 4 }');
    await press('rounding.md');
    await page.reload();
    await page.getByRole('cell', { name: '3.5' }).waitFor();
    await review('run-files');

    await press('Provenance');
    await sees((await service.client.run(id)).setup);
    await sees(model.server.baseUrl);
    await review('run-provenance');
  });

  test('is forked from a turn with one click, and with a message', async () => {
    const { page, visit, sees, press, review } = await browser.open(`/runs/${id}/transcript?turn=9`);
    await press('Fork after turn 9');
    await sees('after turn 9', page.locator('.page-summary'));
    expect((await service.ended(idIn(page.url()))).parent).toEqual({ id, kind: 'fork', turn: 9 });

    await visit(`/runs/${id}/transcript?turn=8`);
    await expect.poll(() => topTurn(page)).toBe('Turn 8');
    await press('Fork after turn 8 with a message or another model');
    await page.getByLabel('Message', { exact: true }).fill('Think of negative zero.');
    await review('run-fork');
    await press('Fork', page.getByRole('dialog'));
    await sees('after turn 8', page.locator('.page-summary'));
    expect((await service.events(idIn(page.url()), 'intervention')).at(-1).message).toBe('Think of negative zero.');
  });

  test('fills in the form for another run of the same set-up, on the task as it was', async () => {
    await service.task({}, { 'task.toml': '[task]\nname = "ledger"', 'tests/test.sh': 'true' });
    const { page, visit, sees, press } = await browser.open('/runs/new?task=legder');
    await sees('No stored task is named "legder"');
    await visit(`/runs/${id}`);
    await press('Run again');
    await press('Start the run');
    await page.waitForURL(/transcript$/);
    const again = await service.cancel(idIn(page.url()));
    expect(again.id).not.toBe(id);
    expect(again.key).toBe((await service.client.run(id)).key);
  });
});

test('a run is told to pause after its task, and is cancelled', async () => {
  const model = await service.model(turns(bash('sleep 600', 900)));
  const id = await service.submit({ model: model.name });
  const { page, sees, press } = await browser.open(`/runs/${id}`);
  await sees('no result yet');
  await press('Pause after task');
  await sees('It will pause when the running subtask');
  expect((await service.client.run(id)).pauseAfterTask).toBe(true);
  await press('Cancel');
  await press('Cancel the run');
  await sees('cancelled', page.getByRole('status'));
  await press('Checks');
  await sees('This run was not graded');
});

test('a run that its provider ends says why, and each of its views says what it lacks', async () => {
  const model = await service.model(() => ({ status: 401, body: { error: { message: 'bad key' } } }));
  const { id } = await service.run({ model: model.name });
  const { page, visit, sees, review } = await browser.open(`/runs/${id}/transcript`, { expected: /status of 404/ });
  await sees(/The provider failed: .*bad key/);
  await review('run-errored');
  await visit(`/runs/${id}/changes`);
  await sees('No file changed');
  await visit(`/runs/${id}/changes?turn=1`);
  await sees('the run has not completed a turn 1', page.getByRole('alert'));
  await visit(`/runs/${id}/files?path=absent`);
  await sees(/There is no absent|No files/);
  await visit(`/runs/${id}/charts`);
  await sees('No timed reply');
  await review('run-charts-empty');
});

test('a run with no model is started from the form, and graded again', async () => {
  const toml = '[task]\nname = "solved"\n[[proctor.checks]]\nid = "made"\nkind = "command"\nrun = "test -f made"';
  await service.task({}, { 'task.toml': toml, 'solution/solve.sh': 'touch made; echo made it' });
  const { page, sees, press, review } = await browser.open('/runs/new');
  await page.getByLabel('Stored task').selectOption({ label: 'solved' });
  await page.getByLabel('Agent', { exact: true }).and(page.locator('select')).selectOption('solution');
  await press('Start the run');
  await sees('finished: 1/1 (100%)');
  await review('run-solution');
  await press('Regrade');
  await press('Regrade', page.getByRole('dialog'));
  await sees('regrade of', page.locator('.page-summary'));
  await press('Checks 1/1');
  await sees('No check changed.');
  await review('run-regraded');
});

test('a long run renders only the turns in sight, finds any of them, and has its charts', async () => {
  const length = 30;
  const model = await service.model(({ turn, body }) => {
    if (!body.tools) return { text: 'ON TRACK' };
    const change = { 5: 'touch first', 12: 'touch second', 20: 'rm first' }[turn] ?? 'true';
    return turn < length ? bash(`${change}; echo marker-${turn}-; seq 700`) : finish();
  });
  await service.client.model(model.name, { contextWindow: 12_000 });
  const task = await service.task({
    checks: ['first', 'second'].map((id) => ({ id, kind: 'command', run: `test -f ${id}` })),
  });
  const { id, compaction } = await service.run({ task, model: model.name });
  const { page, sees, press, review } = await browser.open(`/runs/${id}/transcript?turn=25`, {
    expected: /status of 404/,
  });
  await sees('marker-25-');
  await expect.poll(() => topTurn(page)).toBe('Turn 25');
  expect(await page.getByRole('article').count()).toBeLessThan(length / 2);
  await page.getByLabel('Find').fill('marker-3-');
  await expect.poll(() => page.getByRole('article').count()).toBe(1);
  await page.getByRole('article', { name: 'Turn 3' }).waitFor();

  await press('Charts');
  await press('Grade every turn');
  await sees('first', page.getByRole('row', { name: 'Turn 20' }));
  const dots = (name: RegExp) => page.getByRole('img', { name }).locator('[aria-label=dot] circle').count();
  expect(await dots(/^The score/)).toBe(4);
  expect(await dots(/^Output tokens/)).toBe(length);
  expect(compaction.passes).toBeGreaterThan(0);
  expect(await dots(/compaction/)).toBe(compaction.passes);
  await review('run-charts');
});

test("markup, links, images and escapes show as text in a task's name, an agent's output, a file and a judge's reply", async () => {
  const files = {
    'notes.md': `${hostile}\n\n&#x202e;`,
    'notes.txt': hostile,
    'data.json': JSON.stringify([hostile.replace('\u001b', '')]),
  };
  const writes = Object.entries({ ...files, [hostile.replaceAll('/', '')]: '' }).flatMap(
    ([path, content]) => call('write', { path, content }).calls,
  );
  const model = await service.model(
    cast({
      main: turns({ text: `Said ${hostile}`, calls: [...writes, ...bash('cat notes.txt').calls] }),
      judge: () => ({ text: `OFF TRACK ${hostile}` }),
    }),
  );
  const check = '[[proctor.checks]]\nid = "a"\nkind = "command"\nrun = "cat notes.txt; false"';
  const named = (name: string) => service.task({}, { 'task.toml': `[task]\nname = ${JSON.stringify(name)}\n${check}` });
  // An escape never gets as far as a task's name, so there it comes spelt out already.
  await expect(named(hostile)).rejects.toThrow('must not contain control characters');
  const task = await named(hostile.replace('\u001b', '\\u001b'));
  const { id } = await service.run({ task, model: model.name, judge: { every: 1 } });

  const { page, visit, sees, press, review } = await browser.open(`/runs/${id}/transcript`);
  await expectAsText(page.getByRole('heading', { level: 1 }));
  await expectAsText(page.getByRole('article', { name: 'Turn 1' }).locator('.markdown'));
  await expectAsText(page.locator('.tool-call', { hasText: '$ cat' }));
  await page.locator('.scroller').press('End');
  await expectAsText(page.locator('.event-card', { hasText: 'Judge' }));
  await review('hostile-transcript');

  await press('Checks 0/1');
  await expectAsText(page.locator('.output'));
  await press('Changes');
  await expectAsText(page.locator('.file-diff', { hasText: 'notes.txt' }));
  await sees('No line of text changed.', page.locator('.file-diff').first());
  for (const name of ['notes.txt', 'notes.md']) {
    await visit(`/runs/${id}/files?path=${name}`);
    await expectAsText(page.getByRole('region', { name }));
  }
  await review('hostile-file');
  await press('data.json');
  await sees('\\u202egnp.exe', page.locator('.json'));
  await press('Runs');
  await expectAsText(page.getByRole('row', { name: id }));
});

test('the list is live, and keeps its filters and its page through a reload', async () => {
  const { page, visit, sees, press, review } = await browser.open('/runs');
  const ids = () => page.locator('tbody code').allTextContents();
  const answer = held(finish());
  const id = await service.submit({ task: 'ledger', model: (await service.model(answer)).name });
  await sees('running', page.getByRole('row', { name: id }));
  await review('runs');
  answer.release();
  await sees('finished', page.getByRole('row', { name: id }));

  const listed = async (query) => (await service.client.runs(query)).items.map((run) => run.id);
  await page.getByLabel('State').selectOption('cancelled');
  await page.getByLabel('Task').selectOption('ledger');
  await page.reload();
  await expect.poll(ids).toEqual(await listed({ state: 'cancelled', task: 'ledger' }));
  expect(await ids()).toHaveLength(1);

  const all = await listed({});
  await visit('/runs?limit=2');
  await press('Older');
  await page.reload();
  await expect.poll(ids).toEqual(all.slice(2, 4));
  await page.keyboard.type('jj');
  await page.keyboard.press('Enter');
  await page.waitForURL(new RegExp(all[3]));
});
