import { isAbsolute, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { loadConfig } from '../../infra/config.ts';

test('with nothing set, everything is embedded and on loopback', () => {
  const config = loadConfig({});
  expect(config).toMatchObject({ host: '127.0.0.1', port: 7470, databaseUrl: null, temporalAddress: null });
  expect(isAbsolute(config.home)).toBe(true);
});

test('an empty variable counts as unset', () => {
  expect(loadConfig({ PROCTOR_PORT: '', PROCTOR_HOME: '', PROCTOR_SANDBOX: '' })).toEqual(loadConfig({}));
});

test('a relative data folder becomes absolute, and does not move the cache', () => {
  expect(loadConfig({ PROCTOR_HOME: 'data' })).toMatchObject({ home: resolve('data'), cache: loadConfig({}).cache });
});

test.each(['0.0.0.0', '::', 'localhost'])('the service can be bound to any free port of %s', (host) => {
  expect(loadConfig({ PROCTOR_HOST: host, PROCTOR_PORT: '0' })).toMatchObject({ host, port: 0 });
});

test.each([
  ['PROCTOR_PORT', '70000', 'from 0 to 65535'],
  ['PROCTOR_CONCURRENCY', '0', 'from 1 to'],
  ['PROCTOR_CONCURRENCY', '2.5', 'whole number'],
  ['PROCTOR_SANDBOX', 'podman', 'docker, bubblewrap'],
  ['PROCTOR_HOST', 'localhost:80', 'no port'],
  ['PROCTOR_URL', 'localhost:7470', 'URL such as'],
  ['PROCTOR_TOKEN', 'two words', 'no spaces'],
  ['TEMPORAL_ADDRESS', 'http://localhost:7233', 'host and a port'],
])('%s=%s is refused by name, with the cause', (variable, value, cause) => {
  const load = (): unknown => loadConfig({ [variable]: value });
  expect(load).toThrow(InputError);
  expect(load).toThrow(new RegExp(`^${variable} .*${cause}`));
});

test('a refused database URL is not repeated', () => {
  expect(() => loadConfig({ PROCTOR_DATABASE_URL: 'mysql://me:hunter2@localhost' })).toThrow(/^(?!.*hunter2)PROCTOR_/);
});
