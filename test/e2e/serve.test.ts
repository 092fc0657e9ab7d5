import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { readServiceFile } from '../../infra/service-file.ts';
import { temporaryFolder } from '../infra/support.ts';

test('keeps a given token out of its log, and stops in good order when nothing reads its stderr any more', async () => {
  const token = 'a-token-that-a-container-was-given';
  const home = temporaryFolder();
  const own = { PROCTOR_HOME: home, PROCTOR_PORT: '0', PROCTOR_SANDBOX: 'bubblewrap', PROCTOR_TOKEN: token };
  const env = { ...process.env, ...own, PROCTOR_DATABASE_URL: '', TEMPORAL_ADDRESS: '' };
  const service = spawn(process.execPath, [join(packageRoot, 'dist/proctor.js'), 'serve'], { env });
  onTestFinished(() => void service.kill('SIGKILL'));
  const printed = String(await once(service.stdout, 'data'));
  expect(printed).toContain('Dashboard');
  expect(printed).not.toContain(token);

  await once(service.stderr.destroy(), 'close');
  service.kill('SIGHUP');

  expect(await once(service, 'exit')).toEqual([0, null]);
  expect(readServiceFile(home)).toBeFalsy();
});
