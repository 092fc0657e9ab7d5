import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Script } from '../../infra/scripted-model.ts';
import { cast, plans } from '../support/cast.ts';
import { bash, turns } from '../support/scripts.ts';

/** A folder for each release, which is never changed once that release is out. */
export const releases = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({ name, folder: join(import.meta.dirname, name) }));

export const providerKey = 'a-key-that-was-stored';

const append = (...numbers: number[]) => turns(...numbers.map((number) => bash(`echo ${number} >> lines.txt`)));

/** The scripted model of every release's runs. It writes the lines 1 to 4, alone or in two subtasks. */
export const script: Script = cast({
  planner: plans({ first: [], second: ['first'] }),
  main: append(1, 2, 3, 4),
  first: append(1),
  second: append(2, 3, 4),
});
