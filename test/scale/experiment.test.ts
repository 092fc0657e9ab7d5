import { test } from 'vitest';
import { experimentSurvivesKills } from '../support/experiment-kill-test.ts';

test(
  'an experiment of 1,000 runs survives 20 SIGKILLs, and makes each run once',
  () => experimentSurvivesKills({ tasks: 50, repeats: 10, kills: 20 }),
  3_600_000,
);
