import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { output, print, safe } from '../output.ts';

export function define(command: Command): void {
  command.argument('<run>').action(async (id: string) => {
    const patch = await (await connect()).diff(id);
    // A pipe gets the exact bytes, which `git apply` needs.
    if (output.json || process.stdout.isTTY) print({ diff: patch.toString() }, ({ diff }) => safe(diff).trimEnd());
    else process.stdout.write(patch);
  });
}
