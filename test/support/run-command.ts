import { Command } from 'commander';
import { vi } from 'vitest';
import { output } from '../../cli/output.ts';

/** Runs a command that needs no service in this process, and throws what it throws. */
export async function runCommand(define: (command: Command) => void, args: string[], { json = false } = {}) {
  const program = new Command().exitOverride().configureOutput({ outputError: () => {} });
  define(program.command(args[0]));
  const writes = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  try {
    output.json = json;
    await program.parseAsync(args, { from: 'user' });
    const [stdout, stderr] = writes.map(({ mock }) => mock.calls.map(([chunk]) => chunk).join(''));
    return { code: process.exitCode ?? 0, stdout, stderr };
  } finally {
    for (const write of writes) write.mockRestore();
    process.exitCode = undefined;
    output.json = false;
  }
}
