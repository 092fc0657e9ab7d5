import { expect, test } from 'vitest';
import { stopAtExit } from '../../../core/agents/outcome.ts';
import { platformFrom } from '../../../core/agents/platform.ts';
import { resolveAgent } from '../../../core/agents/resolve.ts';

test.each([
  ['/lib64/ld-linux-x86-64.so.2', { cpu: 'x64', libc: 'glibc' }],
  ['/lib/ld-linux-aarch64.so.1\n/lib/ld-musl-aarch64.so.1', { cpu: 'arm64', libc: 'glibc' }],
  ['/lib/ld-musl-x86_64.so.1\n/usr/lib/libstdc++.so.6', { cpu: 'x64', libc: 'musl' }],
  ['/lib/ld-musl-x86_64.so.1', expect.stringContaining('apk add libstdc++')],
  ['/lib/ld-musl-riscv64.so.1', expect.stringContaining('it is for riscv64')],
  ['', expect.stringContaining('neither glibc nor musl')],
])('an image with %j is for %j', (listing, platform) => {
  expect(platformFrom(listing)).toEqual(platform);
});

test('two spellings of one set-up resolve alike', () => {
  const { version } = resolveAgent({ name: 'pi' });
  expect(resolveAgent({ name: 'pi', args: [], config: {} })).toEqual({ name: 'pi', version });
  expect(version).toMatch(/^\d+\.\d+\.\d+$/);
});

const turn = (thread, part) => ({ reply: { exchange: { thread }, parts: [part] } });
const [calls, answers] = [{ type: 'tool-call' }, { type: 'text', text: 'Done.' }];

test.each([
  ['unresolved', 0, [turn('main', calls)], null],
  ['unresolved', 0, [turn('main', calls), turn('compaction', answers)], null],
  ['done', 1, [turn('main', answers)], null],
  ['context', 0, [turn('main', answers)], { kind: 'context', message: 'too long' }],
])("a CLI is %s on the gateway's evidence, though it exits with %i", (stopReason, exitCode, turns, refusal) => {
  expect(stopAtExit({ name: 'pi' }, { turns }, { exitCode, output: 'success' }, refusal).stopReason).toBe(stopReason);
});
