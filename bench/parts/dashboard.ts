import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import { signInLink } from '../../api/sign-in-link.ts';
import { connect, tokenOf } from '../../cli/connect.ts';
import { uploadFolder } from '../../cli/upload.ts';
import type { Script } from '../../infra/scripted-model.ts';
import { launchChromium } from '../chromium.ts';
import type { Figure, Part } from '../part.ts';
import { median } from '../samples.ts';
import { withModel, withService } from '../service.ts';
import { fillWithCopies, lengthen, withDatabase } from '../stored-runs.ts';

const turns = { real: 40, shown: 2000 };
const viewport = { width: 1366, height: 820 };
const opens = 7;
const scroll = { frames: 600, pixelsPerFrame: 50 };
/** At 60 frames a second, one that takes longer has missed its turn on the screen. */
const lateMs = 25;

/** Its turns have Markdown, a command, and outputs of many lengths. */
function realRun(client: Client): Promise<string> {
  const script: Script = ({ turn, body }) => {
    if (!body.tools) return { text: 'ON TRACK' };
    const text = `Step **${turn}**: I will read \`ledger.js\` again.\n\n- Check the halves\n- Check the sign`;
    return { text, calls: [{ name: 'bash', input: { command: `head -${turn} ledger.js ledger.test.js` } }] };
  };
  return withModel(client, script, async (model) => {
    const { digest } = await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger'));
    const { id } = await client.submit({ task: digest, model, budget: { turns: turns.real } });
    for await (const _ of client.stream(id));
    return id;
  });
}

/** The time for which the page's main thread has had a core. A busy machine adds little to it. */
async function cpuClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? Number.NaN);
  };
}

interface Opening {
  ms: number;
  cpuMs: number;
}

/** From the start of the navigation to the frame that has `selector`, with nothing cached. */
async function timeOpening(browser: Browser, link: string, selector: string): Promise<Opening> {
  const page = await browser.newPage({ viewport });
  const readCpu = await cpuClock(page);
  await page.addInitScript(`window.shownAt = new Promise(function look(done) {
    requestAnimationFrame(() => (document.querySelector('${selector}') ? setTimeout(() => done(performance.now())) : look(done)));
  })`);
  await page.goto(link, { waitUntil: 'commit' });
  const opening = { ms: await page.evaluate<number>('window.shownAt'), cpuMs: await readCpu() };
  await page.close();
  return opening;
}

/** The time from each frame to the next, while the transcript is scrolled from the turn that `link` names. */
async function timeScrolling(browser: Browser, link: string): Promise<{ frames: number[]; cpuMs: number }> {
  const page = await browser.newPage({ viewport });
  await page.goto(link);
  await page.locator('li[aria-current] article').waitFor();
  await page.waitForTimeout(3000);
  const readCpu = await cpuClock(page);
  const { times, distance } = await page.evaluate<{ times: number[]; distance: number }>(`(async () => {
    const scroller = document.querySelector('.scroller');
    const [times, from] = [[], scroller.scrollTop];
    while (times.length <= ${scroll.frames}) {
      times.push(await new Promise(requestAnimationFrame));
      scroller.scrollTop += ${scroll.pixelsPerFrame};
    }
    return { times, distance: scroller.scrollTop - from };
  })()`);
  const cpuMs = await readCpu();
  await page.close();
  if (distance < 0.9 * scroll.frames * scroll.pixelsPerFrame) throw new Error(`it scrolled only ${distance} pixels`);
  return { frames: times.slice(1).map((time, index) => time - (times[index] ?? time)), cpuMs };
}

async function timeViews(browser: Browser, signIn: URL, longRun: string, runs: number): Promise<Figure[]> {
  const link = (path: string): string => signIn.origin + path + signIn.hash;
  const atTurn = (turn: number): string => link(`/runs/${longRun}/transcript?turn=${turn}`);
  const [list, transcript]: [Opening[], Opening[]] = [[], []];
  while (list.length < opens) {
    list.push(await timeOpening(browser, link('/runs'), `tbody tr:nth-child(${Math.min(runs, 50)})`));
    transcript.push(await timeOpening(browser, atTurn(turns.shown), 'li[aria-current] article'));
  }
  const { frames, cpuMs } = await timeScrolling(browser, atTurn(turns.shown / 2));
  const late = frames.filter((ms) => ms > lateMs);
  const opening = (what: string, all: Opening[], atMost?: number): Figure[] => [
    { name: `opening ${what}, median`, value: median(all.map(({ ms }) => ms)), unit: 'ms', atMost },
    { name: `the page's CPU time to open ${what}, median`, value: median(all.map(({ cpuMs }) => cpuMs)), unit: 'ms' },
  ];
  return [
    ...opening(`a list of ${runs} runs`, list, 1000),
    ...opening(`a transcript at turn ${turns.shown}`, transcript),
    { name: "the page's CPU time for a frame while it scrolls, mean", value: cpuMs / frames.length, unit: 'ms' },
    { name: 'a frame while it scrolls, median', value: median(frames), unit: 'ms' },
    { name: 'a frame while it scrolls, longest', value: Math.max(...frames), unit: 'ms' },
    { name: 'late frames', value: (100 * late.length) / frames.length, unit: '%', atMost: 5 },
  ];
}

export const dashboard: Part = {
  name: 'dashboard',
  about: 'opening a long list of runs, and scrolling a long transcript, in Chromium',
  async measure({ runs = 10_000 }) {
    const browser = await launchChromium();
    return withService(async (client, config) => {
      const id = await realRun(client);
      const longRun = await withDatabase(config, async (db) => {
        // A list reads no logs.
        await fillWithCopies(db, id, runs - 1, { withLogs: false });
        return lengthen(db, id, turns.shown);
      });
      const { url } = await connect(config);
      return timeViews(browser, new URL(signInLink(url, tokenOf(config))), longRun, runs);
    }).finally(() => browser.close());
  },
};
