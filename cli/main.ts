import { Command, CommanderError } from 'commander';
import { version } from '../activities/package-root.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { commandList } from './command-list.ts';
import { exitCodes, note, output, print } from './output.ts';

const program = new Command('proctor')
  .description('Benchmarks coding agents, in runs that survive any crash.')
  .version(version)
  .option('--json', 'print one JSON document on stdout')
  .on('option:json', () => {
    output.json = true;
  })
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

for (const [heading, entries] of Object.entries(commandList)) {
  for (const [name, description, load] of entries) {
    const command = program.command(name).description(description).helpGroup(`${heading}:`);
    if (process.argv.includes(name)) (await load()).define(command);
  }
}

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', () => process.exit());
// Nor may progress that nobody reads cut short a stop or a clean-up.
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) process.exit(0);
  process.exitCode = isUsage || error instanceof InputError ? exitCodes.badInput : exitCodes.infrastructure;
  const message =
    isUsage && error.code === 'commander.help' ? 'name a command' : messageOf(error).replace(/^error: /, '');
  note(`proctor: ${message}`);
  if (output.json) print({ error: { message, exitCode: process.exitCode } }, () => '');
}
