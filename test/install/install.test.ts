/** `npm run test:install`. The git URL gives the last commit, and `npm pack` the files as they are. */
import { execFile } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { launchChromium } from '../../bench/chromium.ts';
import { findProgram } from '../../infra/programs.ts';

const run = async (program: string, args: string[], options = {}) =>
  (await promisify(execFile)(program, args, options)).stdout.trim();
const gitUrl = `git+${pathToFileURL(packageRoot)}#${await run('git', ['rev-parse', 'HEAD'], { cwd: packageRoot })}`;

/** `npm test` passes on settings, such as its own folder, that a user's shell would not have. */
const shell = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name === 'npm_config_registry' || !name.startsWith('npm_')),
);
const npm = (cwd: string, ...args: string[]) => run('npm', [...args, '--no-audit', '--no-fund'], { cwd, env: shell });

function newFolder(mode: number) {
  const folder = mkdtempSync(join(tmpdir(), 'proctor-install-'));
  chmodSync(folder, mode);
  return folder;
}

const forms = {
  async 'npm pack'(folder: string) {
    const tarball = await npm(folder, 'pack', packageRoot, '--silent');
    await npm(folder, 'install', '--global', '--prefix', folder, `./${tarball}`);
    return { bin: join(folder, 'bin'), installed: join(folder, 'lib/node_modules/proctor') };
  },
  async 'a git URL'(folder: string) {
    writeFileSync(join(folder, 'package.json'), '{}');
    await npm(folder, 'install', gitUrl);
    return { bin: join(folder, 'node_modules/.bin'), installed: join(folder, 'node_modules/proctor') };
  },
};

describe.each(Object.entries(forms))('installed from %s', (_form, install) => {
  let folder: string;
  let place: { bin: string; installed: string };
  beforeAll(async () => {
    folder = newFolder(0o755);
    place = await install(folder);
  }, 900_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test('it has every bundled file, though npm leaves some names out', async () => {
    const args = ['ls-files', '-z', 'fixtures', 'db/migrations', 'infra/images'];
    const files = (await run('git', args, { cwd: packageRoot })).split('\0').filter(Boolean);

    expect(files.length).toBeGreaterThan(100);
    expect(files.filter((path) => !existsSync(join(place.installed, path)))).toEqual([]);
  });

  test('a user who is not root runs the demo, and sees it in the dashboard', { timeout: 300_000 }, async () => {
    const home = newFolder(0o777);
    // That user cannot read this one's cache, and the test is not to fetch it again.
    mkdirSync(join(home, 'bin'));
    cpSync(await findProgram('temporal'), join(home, 'bin/temporal'), { dereference: true });
    const env = { HOME: home, PATH: [place.bin, join(home, 'bin'), process.env.PATH].join(':'), PROCTOR_PORT: '0' };
    const user = process.getuid() === 0 && { uid: 65_534, gid: 65_534 };
    const proctor = (...args: string[]) => run('proctor', args, { cwd: home, env, ...user });
    onTestFinished(() => proctor('stop').then(() => rmSync(home, { recursive: true })));

    const printed = await proctor('demo');
    expect(printed).toMatch(/hidden-tests +PASS +3\/3/);
    expect(printed).toMatch(/^careful is higher than plain on score/m);

    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(await proctor('dashboard'));
    await page.getByText('cheat:exit-early').first().waitFor();

    const [{ id }] = JSON.parse(await proctor('experiments', 'list', '--json')).items;
    await proctor('report', id, '--html');
    expect(readFileSync(join(home, `${id}.html`), 'utf8')).toContain('<svg');
  });
});

test('a global install of a git URL, which npm cannot build, says what to type instead', async () => {
  const folder = newFolder(0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

  await expect(npm(folder, 'install', '--global', '--prefix', folder, gitUrl)).rejects.toThrow(/npm pack -s URL/);
}, 300_000);
