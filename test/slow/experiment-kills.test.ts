import { test } from 'vitest';
import { experimentSurvivesKills } from '../support/experiment-kill-test.ts';

test('an experiment survives SIGKILLs', () => experimentSurvivesKills({ tasks: 4, repeats: 6, kills: 4 }), 300_000);
