import { test } from 'vitest';
import { backends } from '../support/home.ts';
import { survivesKills } from '../support/kill-test.ts';

// The slow suite does the same on every backend, at other moments.
const [{ name, env }] = backends;

test(`a run on ${name} survives ten SIGKILLs, with each command run once`, () => survivesKills(env, 1), 240_000);
