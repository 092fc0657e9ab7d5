import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { define } from '../../cli/commands/doctor.ts';
import { note } from '../../cli/output.ts';

vi.mock('../../cli/output.ts');
vi.mock('../../cli/lend-keys.ts');
vi.mock('../../cli/connect.ts', () => {
  const preflight = () => new Promise((_, reject) => setTimeout(reject, 50_000, new Error('no answer')));
  return { findService: async () => ({}), connect: async () => ({ preflight }) };
});

test('says what it is waiting for while a slow model works, and no longer', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const program = new Command();
  define(program.command('doctor'));

  const doctor = program.parseAsync(['doctor', '--model', 'ollama/slow'], { from: 'user' });
  await Promise.all([expect(doctor).rejects.toThrow('no answer'), vi.advanceTimersByTimeAsync(200_000)]);

  expect(vi.mocked(note).mock.calls.flat()).toEqual([
    expect.stringMatching(/ollama\/slow.*long prompt.*minutes/),
    expect.stringContaining('after 20 s'),
    expect.stringContaining('after 40 s'),
  ]);
});
