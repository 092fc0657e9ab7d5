import { type Command, Option } from 'commander';
import { InputError } from '../../core/errors.ts';
import { type Template, templateSchema } from '../../core/experiments/spec.ts';
import type { JsonObject } from '../../core/json.ts';
import { connect } from '../connect.ts';
import { findTasks, readExperimentFile } from '../experiments/experiment-file.ts';
import { formatExperiment, formatPreview } from '../experiments/format.ts';
import { attendExperiment } from '../experiments/watch.ts';
import { lendKeys } from '../lend-keys.ts';
import { number } from '../numbers.ts';
import { note, print } from '../output.ts';
import { addReportOptions, analysisOptionsOf, type ReportFlags } from '../report/options.ts';
import { refuseOtherBackend } from '../same-backend.ts';
import { collect, parseAgent } from '../spec-options.ts';

interface Flags extends ReportFlags {
  template?: Template;
  task?: string[];
  model?: string[];
  agent?: string[];
  repeats?: number;
  set?: string[];
  dryRun?: boolean;
  pilot?: number;
  detach?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[file]', 'an experiment in YAML or JSON')
    .option('--dry-run', 'show the grid and the smallest effect that it could detect, and start nothing')
    .option('--pilot <runs>', 'make this many runs, forecast cost and time, and pause', number)
    .option('--detach', 'print the submitted experiment and do not wait for it')
    .addOption(new Option('--template <name>', 'make the arms, in place of a file').choices(templateSchema.options))
    .option('--task <task...>', "folders, globs or stored tasks, in place of the file's")
    .option('--model <model>', 'the default model; with model_ab, repeat it for each arm', collect)
    .option('--agent <agent>', 'the default agent; with agent_ab, repeat it for each arm', collect)
    .option('--repeats <n>', 'runs of each arm on each task', number)
    .option('--set <key=value>', 'one field of the experiment, such as budget.usd=50; repeatable', collect);
  addReportOptions(command).action(experiment);
}

async function experiment(file: string | undefined, flags: Flags): Promise<void> {
  const { template, task: tasks, repeats, pilot, set = [] } = flags;
  if (file === undefined && !template) throw new InputError('give an experiment file, or --template and --task');
  const { lists, defaults } = armFlagsOf(flags);
  const overrides = { ...(file === undefined && { name: template }), template, tasks, repeats, ...lists };
  const { spec, folder, agentFolders } = await readExperimentFile(file, { ...overrides, ...analysisOptionsOf(flags) }, [
    ...defaults,
    ...set,
  ]);
  const client = await connect();
  await lendKeys(client);

  const resolved = { ...spec, tasks: (await findTasks(client, spec.tasks, folder)).map(({ digest }) => digest) };
  const preview = await client.experiments.preview(resolved, agentFolders.digests);
  // A task with an image of its own gets Docker whatever the setting is.
  for (const backend of preview.backends.length === 1 ? preview.backends : []) refuseOtherBackend(backend);
  if (flags.dryRun) return print(preview, formatPreview);
  for (const warning of preview.warnings) note(`Warning: ${warning}`);

  await agentFolders.upload(client);
  const submitted = await client.experiments.submit(resolved, { pilot });
  if (flags.detach) return print(submitted, formatExperiment);
  note(`${submitted.id}: ${submitted.name}`);
  await attendExperiment(client, submitted.id, flags, {});
}

/** Several models or agents are a template's arms. One is a default. */
function armFlagsOf({ model = [], agent = [] }: Flags): { lists: JsonObject; defaults: string[] } {
  const given = Object.entries({ model, agent });
  return {
    lists: Object.fromEntries(
      given.flatMap(([key, values]) =>
        values.length > 1 ? [[`${key}s`, key === 'agent' ? values.map(parseAgent) : values]] : [],
      ),
    ),
    defaults: given.flatMap(([key, values]) => (values.length === 1 ? `defaults.${key}=${values[0]}` : [])),
  };
}
