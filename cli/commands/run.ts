import type { Command } from 'commander';
import { AgentFolders } from '../agent-folders.ts';
import { connect } from '../connect.ts';
import { lendKeys } from '../lend-keys.ts';
import { note } from '../output.ts';
import { attend } from '../runs/attend.ts';
import { refuseOtherBackend } from '../same-backend.ts';
import { addAgentOptions, collect, type SpecOptions, specFrom } from '../spec-options.ts';
import { findTask } from '../upload.ts';

export function define(command: Command): void {
  command.argument('[task...]', 'a folder, or the name or digest of a stored task');
  addAgentOptions(command, 'reference by default')
    .option('--model <model>', 'PROVIDER/MODEL, or a provider for its default model')
    .option('--spec <file>', 'a run spec in JSON or YAML')
    .option('--set <key=value>', 'one field of the spec, such as budget.usd=5; repeatable', collect)
    .option('--detach', 'print the submitted run and do not wait for it')
    .action(run);
}

async function run(tasks: string[], options: SpecOptions & { detach?: boolean }): Promise<void> {
  const folders = new AgentFolders();
  const spec = await specFrom(options, tasks[0], folders);
  const client = await connect();
  await lendKeys(client);
  await folders.upload(client);

  // A fault in the last task must be found before money is spent on the first.
  const specs = [];
  for (const task of tasks.length > 0 ? tasks : [spec.task]) {
    const resolved = { ...spec, task: (await findTask(client, task)).digest };
    refuseOtherBackend((await client.submit(resolved, { dryRun: true })).provenance.backend);
    specs.push(resolved);
  }
  const submitted = [];
  for (const resolved of specs) submitted.push(await client.submit(resolved));

  const { provider, model } = submitted[0]?.provenance ?? {};
  if (model && model === spec.model)
    note(
      `"${model}" names no provider, so it goes to the local one, ${provider}; for another, write PROVIDER/${model}`,
    );
  await attend(client, submitted, options);
}
