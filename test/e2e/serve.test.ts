import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { readServiceFile } from '../../infra/service-file.ts';
import { temporaryFolder } from '../infra/support.ts';

test('stops in good order when nothing reads its stderr any more', async () => {
  const home = temporaryFolder();
  const own = { PROCTOR_HOME: home, PROCTOR_PORT: '0', PROCTOR_SANDBOX: 'bubblewrap' };
  const env = { ...process.env, ...own, PROCTOR_DATABASE_URL: '', TEMPORAL_ADDRESS: '' };
  const service = spawn(process.execPath, [join(packageRoot, 'dist/proctor.js'), 'serve'], { env });
  onTestFinished(() => void service.kill('SIGKILL'));
  await once(service.stdout, 'data');

  await once(service.stderr.destroy(), 'close');
  service.kill('SIGHUP');

  expect(await once(service, 'exit')).toEqual([0, null]);
  expect(readServiceFile(home)).toBeFalsy();
});
