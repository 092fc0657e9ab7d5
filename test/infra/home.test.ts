import { once } from 'node:events';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ConflictError } from '../../core/errors.ts';
import { lockHome, persistent, prepareHome } from '../../infra/home.ts';
import { startProcess, temporaryFolder } from './support.ts';

const modeOf = (path: string): number => statSync(path).mode & 0o777;

test('the data folder is private, even if it was made by someone else', () => {
  const home = join(temporaryFolder(), 'home');
  mkdirSync(home, { mode: 0o755 });
  prepareHome({ home });
  expect(modeOf(home)).toBe(0o700);
});

test('a data folder that cannot be made is refused with the setting to change', () => {
  const file = join(temporaryFolder(), 'file');
  writeFileSync(file, '');
  expect(() => prepareHome({ home: join(file, 'home') })).toThrow(/file\/home cannot be written.*PROCTOR_HOME/);
});

test('a persistent value is generated once and kept private', () => {
  const home = temporaryFolder();
  expect([persistent(home, 'token', () => 'first'), persistent(home, 'token', () => 'second')]).toEqual([
    'first',
    'first',
  ]);
  expect(modeOf(join(home, 'token'))).toBe(0o600);
});

test('the loser of a race to generate a value gets the value of the winner', () => {
  const home = temporaryFolder();
  const overtaken = (): string => `not ${persistent(home, 'token', () => 'winner')}`;
  expect(persistent(home, 'token', overtaken)).toBe('winner');
  expect(readdirSync(home)).toEqual(['token']);
});

test('a frozen process keeps the data folder, and a killed one gives it up', async () => {
  const home = temporaryFolder();
  const { child } = await startProcess('lock-holder.ts', { PROCTOR_HOME: home });
  child.kill('SIGSTOP');
  await expect(lockHome(home)).rejects.toThrow(ConflictError);

  child.kill('SIGKILL');
  await once(child, 'exit');
  (await lockHome(home)).release();
  (await lockHome(home)).release();
});
