import { expect, it } from 'vitest';
import { SandboxBrokenError } from '../../../activities/sandbox/backend.ts';
import { type Listed, parseListing, recordsIn } from '../../../activities/snapshots/listing.ts';

const clock = 'f 644 0 1 1:1 1000.500 /.proctor/clock';

function parse(...records: string[]): Listed[] {
  return parseListing(recordsIn(Buffer.from(records.map((record) => `${record}//\n`).join(''))), () => false);
}

it.each(['./../outside', '/etc/passwd', './a/./b', './', './nul\0'])('refuses a listing with the path %j', (path) => {
  expect(() => parse(clock, `f 644 1 1 1:2 900.1 ${path}`, clock)).toThrow(SandboxBrokenError);
});

it('refuses a listing that is empty or breaks off', () => {
  expect(() => parse()).toThrow(SandboxBrokenError);
  expect(() => parse(clock, 'f 644 1 1 1:2 900.1 ./a')).toThrow(SandboxBrokenError);
});

it('refuses a negative size', () => {
  expect(() => parse(clock, 'f 644 -1 1 1:2 900.1 ./a', clock)).toThrow(SandboxBrokenError);
});

it('drops an entry that claims to be below a link', () => {
  const entries = parse(clock, 'l 777 4 1 1:2 900.1 ./link', 'f 644 1 1 1:3 900.1 ./link/file', clock);
  expect(entries.map(({ path }) => path)).toEqual(['link']);
});

it.each([
  ['1000.495', false],
  ['1000.400', true],
  ['999', false],
  ['997', true],
])('at time 1000.5, trusts the stamp of a change at %s: %s', (changed, trusted) => {
  const [entry] = parse(clock, `f 644 1 1 1:2 ${changed} ./a`, clock);
  expect(entry?.stamp !== undefined).toBe(trusted);
});
