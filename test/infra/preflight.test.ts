import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { check, diskFinding, lookAtDisk } from '../../infra/preflight/checks.ts';

const GiB = 2 ** 30;

test('a disk is fatal below 1 GiB free, and degraded below 5', () => {
  const statuses = [0, GiB - 1, GiB, 5 * GiB - 1, 5 * GiB].map((bytes) => diskFinding('/data', bytes).status);
  expect(statuses).toEqual(['fatal', 'fatal', 'degraded', 'degraded', 'ok']);
});

test('the finding names the space and the folder, and gives a remedy only when one is needed', () => {
  expect(diskFinding('/data', 20 * GiB)).toEqual({ status: 'ok', detail: '20.0 GiB free in /data', remedy: null });
  expect(diskFinding('/data', 2.5 * GiB)).toMatchObject({
    detail: '2.5 GiB free in /data',
    remedy: expect.stringContaining('PROCTOR_HOME'),
  });
});

test('a real folder is measured, and a missing one is a fatal finding and not a crash', async () => {
  expect((await lookAtDisk(packageRoot)).detail).toMatch(/^\d+\.\d GiB free in /);
  const missing = join(packageRoot, 'no-such-folder');
  const finding = await check('disk', () => lookAtDisk(missing));
  expect(finding).toMatchObject({ name: 'disk', status: 'fatal', detail: expect.stringContaining(missing) });
});
