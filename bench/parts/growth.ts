import { growthInFiles } from '../growth/files.ts';
import { growthInRuns } from '../growth/runs.ts';
import { growthInStoredRuns } from '../growth/stored.ts';
import type { Part } from '../part.ts';

const steps = ['runs', 'stored', 'files'];

export const growth: Part = {
  name: 'growth',
  about: 'what ten times the runs, stored runs and files cost',
  steps,
  measure: async ({ runs = 100, only = steps }) => [
    ...(only.includes('runs') ? await growthInRuns(runs) : []),
    ...(only.includes('stored') ? await growthInStoredRuns(100 * runs) : []),
    ...(only.includes('files') ? await growthInFiles(10 * runs) : []),
  ],
};
