import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../core/errors.ts';
import { connect } from '../connect.ts';
import { print, safe } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--out <file>', 'a new file; RUN-artifacts.tar by default')
    .action(async (id: string, { out = `${id}-artifacts.tar` }: { out?: string }) => {
      const archive = await (await connect()).artifacts(id);
      await writeFile(out, archive, { flag: 'wx' }).catch((error) => {
        throw new InputError(`${out} cannot be written: ${messageOf(error)}`);
      });
      print({ file: out, bytes: archive.length }, ({ file }) => safe(file));
    });
}
