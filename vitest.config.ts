import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 60_000, hookTimeout: 90_000 };

/** These drive the built service and assert how soon it recovers, so nothing else may compete for the processor. */
const withService = (name: string, include: string, groupOrder: number) => ({
  test: {
    ...timeouts,
    name,
    include: [include],
    globalSetup: 'test/support/e2e-setup.ts',
    fileParallelism: false,
    sequence: { groupOrder },
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      { test: { ...timeouts, name: 'parts', include: ['test/**/*.test.ts'], exclude: ['test/{e2e,slow}/**'] } },
      withService('e2e', 'test/e2e/**/*.test.ts', 1),
      withService('slow', 'test/slow/**/*.test.ts', 2),
      withService('record', 'test/workflows/record.ts', 3),
    ],
  },
});
