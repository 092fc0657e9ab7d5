import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 60_000, hookTimeout: 300_000 };

/** Tests wait more than they compute, so two files run at once even on two cores. */
const maxWorkers = Math.max(2, Math.floor(availableParallelism() / 2));

/** These assert how soon the service recovers, or disturb the engine, so nothing else may run beside them. */
const alone = 'test/slow/{kills,parallel-kills,freeze,engine-outage,idle}.test.ts';

/** Only the first needs Java, and the others run in their own projects too. */
const ladder = [
  'test/ladder/**/*.test.ts',
  'test/fixtures/ladder/*.test.ts',
  'test/slow/{ladder-without-docker,service-checks,engine-outage}.test.ts',
];

const withService = (name: string, include: string | string[], groupOrder: number, more = {}) => ({
  test: {
    ...timeouts,
    name,
    include: [include].flat(),
    globalSetup: 'test/support/e2e-setup.ts',
    maxWorkers,
    sequence: { groupOrder },
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      // Pure rules leave no state behind, and loading their modules anew for each file would take longer than they do.
      { test: { ...timeouts, name: 'core', maxWorkers, include: ['test/core/**/*.test.ts'], isolate: false } },
      {
        test: {
          ...timeouts,
          name: 'parts',
          maxWorkers,
          include: ['test/**/*.test.ts'],
          exclude: ['test/{core,e2e,slow,scale,chaos,agents,ladder,browser,install}/**'],
        },
      },
      withService('e2e', 'test/e2e/**/*.test.ts', 1),
      withService('slow', 'test/slow/**/*.test.ts', 2, { exclude: [alone], testTimeout: 120_000 }),
      withService('recovery', alone, 3, { maxWorkers: 1 }),
      withService('scale', 'test/scale/**/*.test.ts', 4, { maxWorkers: 1 }),
      // The first test of each CLI installs it.
      withService('agents', 'test/agents/**/*.test.ts', 5, { testTimeout: 300_000 }),
      withService('ladder', ladder, 6, {
        maxWorkers: 1,
        tags: [{ name: 'thorough', description: 'Adds much time, and little that the other tests do not show' }],
      }),
      withService('browser', 'test/browser/**/*.test.ts', 8, {
        testTimeout: 120_000,
        expect: { poll: { timeout: 20_000 } },
      }),
      withService('chaos', 'test/chaos/*.test.ts', 9),
      withService('install', 'test/install/*.test.ts', 10),
      withService('record', 'test/{workflows,releases}/record.ts', 7),
    ],
  },
});
