import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { UnavailableError } from '../../core/errors.ts';
import { type Config, loadConfig } from '../../infra/config.ts';
import { downloadTemporal } from '../../infra/embedded/download-temporal.ts';
import { platformProblem } from '../../infra/embedded/platform.mjs';
import { findProgram } from '../../infra/programs.ts';
import { temporaryFolder } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

function writeScript(path: string, body = ''): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
  return path;
}

/** A machine with nothing on its PATH and nothing in its cache. */
function bareMachine(): { bin: string; config: Config } {
  const bin = temporaryFolder();
  vi.stubEnv('PATH', bin);
  return { bin, config: loadConfig({ PROCTOR_CACHE: temporaryFolder() }) };
}

/** Notes its arguments in `calls`, installs a bwrap, and then runs `ending`. */
function writeCondaClient(bin: string, ending = ''): void {
  const install = 'while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/bin"; touch "$2/bin/bwrap"';
  writeScript(join(bin, 'mamba'), `echo "$@" >> ${bin}/calls; ${install}; ${ending}`);
}

test('a setting comes before PATH, and a wrong one is an error', async () => {
  const { bin, config } = bareMachine();
  const onPath = writeScript(join(bin, 'bwrap'));
  const setTo = (bwrap: string): Config => ({ ...config, programs: { ...config.programs, bwrap } });
  const chosen = writeScript(join(bin, 'elsewhere/bwrap'));

  expect(await findProgram('bwrap', { config })).toBe(onPath);
  expect(await findProgram('bwrap', { config: setTo(chosen) })).toBe(chosen);
  await expect(findProgram('bwrap', { config: setTo(bin) })).rejects.toThrow(/PROCTOR_BWRAP_PATH .* not an executable/);
});

test('a program that cannot be had is reported with what to install', async () => {
  const missing = findProgram('bwrap', { config: bareMachine().config });
  await expect(missing).rejects.toThrow(UnavailableError);
  await expect(missing).rejects.toThrow(/^bwrap was not found; install /);
});

describe.runIf(process.platform === 'linux')('with a conda client', () => {
  test('callers at the same moment share one fetch, from conda-forge alone', async () => {
    const { bin, config } = bareMachine();
    writeCondaClient(bin, 'sleep 0.1');
    await expect(findProgram('bwrap', { config, fetch: false })).rejects.toThrow(UnavailableError);

    const [first, second] = await Promise.all([findProgram('bwrap', { config }), findProgram('bwrap', { config })]);
    expect([second, await findProgram('bwrap', { config, fetch: false })]).toEqual([first, first]);
    expect(readFileSync(join(bin, 'calls'), 'utf8')).toMatch(
      /^.*--override-channels --channel conda-forge bubblewrap==.*\n$/,
    );
  });

  test('a fetch that is killed midway leaves nothing that would be taken for the program', async () => {
    const { bin, config } = bareMachine();
    writeCondaClient(bin, 'echo "no space left" >&2; kill -KILL $$');
    await expect(findProgram('bwrap', { config })).rejects.toThrow(/mamba failed: no space left/);
    await expect(findProgram('bwrap', { config, fetch: false })).rejects.toThrow(UnavailableError);

    writeCondaClient(bin);
    expect(await findProgram('bwrap', { config })).toMatch(/bin\/bwrap$/);
  });
});

test("Temporal's download is unpacked from the archive that the service names", async () => {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    if (request.url !== '/archive') {
      response.end(JSON.stringify({ archiveUrl: `${origin}/archive`, fileToExtract: 'temporal' }));
      return;
    }
    const archive = pack();
    archive.entry({ name: 'LICENSE' }, 'terms');
    archive.entry({ name: 'temporal' }, 'program');
    archive.finalize();
    archive.pipe(createGzip()).pipe(response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  vi.stubEnv('no_proxy', '*');

  const destination = join(temporaryFolder(), 'bin/temporal');
  await downloadTemporal('1.2.3', destination, origin);
  expect(requests[0]).toMatch(/^\/cli\/v1\.2\.3\?platform=(linux|darwin)&arch=(amd64|arm64)&format=tar\.gz$/);
  expect(readFileSync(destination, 'utf8')).toBe('program');
  expect(statSync(destination).mode & 0o100).toBe(0o100);
});

test.each([
  [{ node: '20.18.3' }, /Node 20\.19 or later, and this is 20\.18\.3/],
  [{ musl: true }, /needs glibc/],
  [{ os: 'win32' }, /WSL/],
])('a machine with %o is told why it cannot run Proctor', (difference, message) => {
  const supported = { node: '22.0.0', os: 'linux', arch: 'x64', musl: false };
  expect(platformProblem(supported)).toBeNull();
  expect(platformProblem({ ...supported, ...difference })).toMatch(message);
});
