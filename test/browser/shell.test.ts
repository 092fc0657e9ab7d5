import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { browserForFile } from '../support/browser.ts';
import { bash, held, turns } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

// A page finds a restarted service only on the same port.
const service = serviceForFile({ PROCTOR_PORT: String(await getPort()) });
const browser = browserForFile(service, ['--host-resolver-rules=MAP rebound.test 127.0.0.1']);

test('the printed link signs in, leaves the address bar, and lasts through a reload until signing out', async () => {
  const { page, sees, press, review } = await browser.open('/', { signedIn: false });
  await sees('Sign in to Proctor');
  await review('sign-in');

  const [link] = await until(() => /http\S+#token=\S+/.exec(service.log));
  expect(await service.json(['dashboard'])).toEqual({ dashboardUrl: link });
  await page.goto(link);
  await sees('No runs yet');
  expect(page.url()).toBe(`${service.file.url}/runs`);
  await page.reload();
  await sees('No runs yet');
  await review('runs-empty');

  await press('Sign out');
  await page.reload();
  await sees('Sign in to Proctor');
});

test('a wrong token is refused in words, and does not replace a right one', async () => {
  const { page, visit, sees, press } = await browser.open('/runs?state=paused#token=wrong', {
    signedIn: false,
    expected: /status of 401/,
  });
  await sees('The service refused that token.');
  await page.getByLabel('Or paste the link or the token').fill(service.token);
  await press('Sign in');
  await sees('No run matches');

  await visit('/#token=wrong');
  await sees('No runs yet');

  await page.evaluate(() => localStorage.setItem('proctor.token', 'from-before-it-changed'));
  await page.reload();
  await sees('The service refused that token.');
});

test('every view is served with a policy that allows nothing inline and no other host', async () => {
  for (const path of ['/', '/runs/any/files']) {
    const { status, headers } = await fetch(service.file.url + path, { headers: { accept: 'text/html' } });
    expect(status).toBe(200);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none|script)')+$/);
  }
  for (const path of ['/v1/nothing', '/assets/nothing.js'])
    expect((await fetch(service.file.url + path, { headers: { accept: 'text/html' } })).status).toBe(404);
});

test("another site's page can neither call the API nor frame the dashboard, in a browser that is signed in", async () => {
  const site = createServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end('<p>Elsewhere'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const { page: own, sees } = await browser.open();
  await sees('No runs yet');
  const page = await own.context().newPage();
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);

  const outcomes = await page.evaluate(
    async ([url, token]) => {
      const add = {
        method: 'POST',
        body: '{"key": "planted", "baseUrl": "http://127.0.0.1/v1"}',
        credentials: 'include',
      } as const;
      await fetch(`${url}/v1/providers`, { ...add, mode: 'no-cors' });
      const withToken = { headers: { authorization: `Bearer ${token}` } };
      const tries = [fetch(`${url}/v1/runs`, withToken), fetch(`${url}/v1/providers`, { ...add, ...withToken })];
      const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: url }));
      await new Promise((loaded) => frame.addEventListener('load', loaded));
      return (await Promise.allSettled(tries)).map(({ status }) => status);
    },
    [service.file.url, service.token],
  );
  expect(outcomes).toEqual(['rejected', 'rejected']);
  expect((await service.client.providers()).items.map(({ key }) => key)).not.toContain('planted');
  expect(await page.frames()[1].locator('#root').count()).toBe(0);

  // As after DNS rebinding: the same service, under a name that is not the one the user signed in at.
  await page.goto(service.file.url.replace('127.0.0.1', 'rebound.test'));
  await page.getByText('Sign in to Proctor').waitFor();
  expect(await page.evaluate(async () => (await fetch('/v1/runs')).status)).toBe(401);
});

test('the keyboard reaches the sections and dialogs, and the chosen theme is kept', async () => {
  const { page, sees, press, review } = await browser.open('/nowhere');
  await sees('Nothing is at this address');
  await page.keyboard.type('gr');
  await sees('No runs yet');
  await page.keyboard.type('?');
  await sees('Go to Experiments');
  await review('shortcuts');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press('Theme: system');
  await press('Theme: light');
  await page.reload();
  await sees('No runs yet');
  expect(await background()).not.toBe(light);
});

test('a link opens its view at the top, however far the last one was scrolled', async () => {
  const { page, sees } = await browser.open('/compare');
  await sees('Name two sets of runs');
  await page.setViewportSize({ width: 1366, height: 300 });
  await page.evaluate(() => scrollTo(0, 100));
  expect(await page.evaluate('scrollY')).toBe(100);
  await page.getByRole('link', { name: 'Plans' }).dispatchEvent('click');
  await sees('Name two planned runs');
  expect(await page.evaluate('scrollY')).toBe(0);
});

test("the list of runs needs none of the other views' code, and they say what to do if theirs did not arrive", async () => {
  const { page, visit, sees, press } = await browser.open('/runs', { expected: /net::ERR_|dynamically imported/ });
  await page.route('**/assets/routes-*', (request) => request.abort());
  await visit('/runs');
  await sees('No runs yet');
  await press('Import');
  await sees('reload the page');
  await page.unrouteAll();
  await page.reload();
  await sees('Choose what to import');
});

test('a page says when the service is away, and catches up when it is back with no turn lost or doubled', async () => {
  const second = held(bash('echo after the restart'));
  const model = await service.model(turns(bash('echo before the restart'), second));
  const id = await service.submit({ model: model.name });
  const { page, sees, press, review } = await browser.open(`/runs/${id}`, { expected: /net::ERR_/ });
  await sees('before the restart');
  await until(second.wasAsked);

  await service.kill();
  await sees('The service is not answering.');
  await press('Pause');
  await sees('Wait for it to restart');
  await review('outage');
  await press('Close');

  await service.start();
  second.release();
  await page.getByRole('article', { name: 'Turn 3' }).waitFor();
  expect(await page.getByRole('article').count()).toBe(3);
  await sees('finished', page.getByRole('status'));
  await page.getByText('The service is not answering.').waitFor({ state: 'detached' });
});
