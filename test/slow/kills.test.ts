import { test } from 'vitest';
import { backends } from '../support/home.ts';
import { survivesKills } from '../support/kill-test.ts';

test.each(backends)('a run on $name survives ten SIGKILLs', ({ env }) => survivesKills(env, 2), 240_000);
