import { type Browser, chromium } from 'playwright-core';
import which from 'which';

/** Without these, Chromium calls its makers' servers by itself. */
const offline = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

export async function launchChromium(args: string[] = []): Promise<Browser> {
  const found = await Promise.all(
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which(name, { nothrow: true })),
  );
  const executablePath = found.find((path) => path !== null);
  if (!executablePath) throw new Error('Chromium is not on PATH; install it, such as with: apt install chromium');
  return chromium.launch({ executablePath, args: [...offline, '--disable-gpu', ...args] });
}
