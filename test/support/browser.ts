import { join } from 'node:path';
import axe from 'axe-core';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { signInLink } from '../../api/sign-in-link.ts';
import { launchChromium } from '../../bench/chromium.ts';
import type { TestService } from './service.ts';

const screenshots = process.env.PROCTOR_SCREENSHOTS;
const sizes = { laptop: { width: 1366, height: 820 }, narrow: { width: 400, height: 820 } };

/** Text that would load something, run something or hide something, were it obeyed. It names no host. */
export const hostile =
  '<script>alert(1)</script><img src=/planted> [link](/planted) ![image](/planted) \u001b[31mred \u202egnp.exe';

/** Fails unless `place` shows every part of `hostile` as text. */
export async function expectAsText(place: Locator) {
  await expect.poll(() => place.innerText()).toContain('<script>alert(1)</script><img src=/planted>');
  expect(await place.innerText()).toMatch(/link\W+\/planted\) !\[image]\(\/planted\) \\u001b\[31mred \\u202egnp\.exe/);
  expect(await place.locator('script, img, a[href*=planted]:not([href^="/runs"])').count()).toBe(0);
}

export interface Tab {
  page: Page;
  /** Loads a path of the dashboard anew. */
  visit(path: string): Promise<unknown>;
  /** Waits for text to show. */
  sees(text: string | RegExp, within?: Locator): Promise<void>;
  /** Presses the button or follows the link of that exact name. */
  press(name: string, within?: Locator): Promise<void>;
  /**
   * Fails on anything serious that axe finds in either theme, on a control character that is not spelt out, and on a
   * page that is wider than a narrow screen. With PROCTOR_SCREENSHOTS, it saves the view in that folder four ways.
   */
  review(name: string): Promise<void>;
}

interface Options {
  signedIn?: boolean;
  /** Chromium logs each request that fails. These are the ones that the test means to, such as /status of 404/. */
  expected?: RegExp;
}

/** A Chromium for all the tests of a file. Each test opens its own tab, with empty storage. */
export function browserForFile(service: TestService, args: string[] = []) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium(args);
  });
  afterAll(() => browser.close());

  /** The test fails if its page asks for anything but the service's own files and API, breaks its policy, or logs an error. */
  async function open(path = '/', { signedIn = true, expected }: Options = {}): Promise<Tab> {
    const context = await browser.newContext({ viewport: sizes.laptop, reducedMotion: 'reduce' });
    context.setDefaultTimeout(30_000);
    const page = await context.newPage();
    const faults = await watch(page, service.file.url);
    onTestFinished(async ({ task }) => {
      if (screenshots && task.result?.state === 'fail')
        await page.screenshot({ path: join(screenshots, `failed-${task.id}.png`), fullPage: true });
      await context.close();
      expect(faults.filter((fault) => !expected?.test(fault))).toEqual([]);
    });
    const fragment = signedIn ? new URL(signInLink(service.file.url, service.token)).hash : '';
    await page.goto(service.file.url + path + fragment);
    return {
      page,
      visit: (to) => page.goto(service.file.url + to),
      sees: (text, within) => (within ?? page).getByText(text).filter({ visible: true }).first().waitFor(),
      press(name, within) {
        const named = (role: 'button' | 'link') => (within ?? page).getByRole(role, { name, exact: true });
        return named('button').or(named('link')).first().click();
      },
      review: (name) => review(page, name),
    };
  }
  return { open, newPage: () => browser.newPage() };
}

async function watch(page: Page, origin: string): Promise<string[]> {
  const faults: string[] = [];
  page.on('request', (request) => {
    const url = new URL(request.url());
    const isOwn = request.isNavigationRequest() || /^\/(v1|assets)\//.test(url.pathname) || url.protocol === 'blob:';
    if (url.origin !== origin || !isOwn) faults.push(`asked for ${url}`);
  });
  page.on('console', (message) => message.type() === 'error' && faults.push(`logged ${message.text()}`));
  page.on('pageerror', (error) => faults.push(`threw ${error.stack}`));
  page.on('dialog', (dialog) => faults.push(`opened a dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => console.error(`a violation of ${event.violatedDirective}`)),
  );
  return faults;
}

async function review(page: Page, name: string): Promise<void> {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  // Between them, these two have both themes and both widths.
  const audited = ['narrow-dark', 'laptop-light'];
  for (const way of screenshots ? ['narrow-light', 'laptop-dark', ...audited] : audited) {
    const [size, colorScheme] = way.split('-') as [keyof typeof sizes, 'light' | 'dark'];
    await page.setViewportSize(sizes[size]);
    await page.emulateMedia({ colorScheme });
    await page.evaluate(async () => {
      scrollTo(0, 0);
      for (let frame = 0; frame < 4; frame += 1) await new Promise(requestAnimationFrame);
    });
    if (screenshots) await page.screenshot({ path: join(screenshots, `${name}.${way}.png`), fullPage: true });
    if (!audited.includes(way)) continue;
    const { violations } = await page.evaluate<axe.AxeResults>(
      "axe.run({ preload: false, resultTypes: ['violations'] })",
    );
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`));
    expect(serious, `${name}, ${way}`).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth'), `${name}, ${way}`).toBeLessThanOrEqual(
      sizes[size].width,
    );
  }
  expect(`${await page.title()}${await page.locator('body').textContent()}`).not.toMatch(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u,
  );
}
