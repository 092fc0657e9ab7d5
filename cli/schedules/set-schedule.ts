import type { Client } from '../../api/client.ts';
import { oneArmWarning } from '../../core/analysis/words.ts';
import { InputError, NotFoundError } from '../../core/errors.ts';
import type { ExperimentSpec } from '../../core/experiments/spec.ts';
import { parseInput } from '../../core/parse.ts';
import { scheduleNameSchema, scheduleRequestSchema } from '../../core/schedules/schedule.ts';
import { connect } from '../connect.ts';
import { type ExperimentFile, findTasks, readExperimentFile } from '../experiments/experiment-file.ts';
import { lendKeys } from '../lend-keys.ts';
import { note, print } from '../output.ts';
import { formatSchedule } from './format.ts';

export interface ScheduleFlags {
  cron?: string;
  timeZone?: string;
  catchUp?: number;
  pinTasks?: boolean;
  baseline?: string | false;
  webhook?: string | false;
  set?: string[];
}

/** Creates a schedule, or changes what is given and keeps the rest. */
export async function setSchedule(name: string, path: string | undefined, flags: ScheduleFlags): Promise<void> {
  parseInput(scheduleNameSchema, name, "the schedule's name");
  if (path === undefined && (flags.set || flags.pinTasks === false))
    throw new InputError(
      `${flags.set ? '--set' : '--no-pin-tasks'} needs the experiment's file; give it after the name`,
    );
  const file = path === undefined ? undefined : await readExperimentFile(path, {}, flags.set);
  const client = await connect();
  const known = await client.schedules.get(name).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
    if (!file || flags.cron === undefined)
      throw new InputError(
        `there is no schedule "${name}" yet; give an experiment's file and --cron, such as "0 3 * * *"`,
      );
  });
  await lendKeys(client);

  const given = {
    cron: flags.cron ?? known?.cron,
    timeZone: flags.timeZone ?? known?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    catchUpSeconds: flags.catchUp ?? known?.catchUpSeconds,
    pinTasks: flags.pinTasks ?? known?.pinTasks,
    baseline: flags.baseline === false ? null : (flags.baseline ?? known?.baseline),
    webhook: flags.webhook === false ? null : flags.webhook,
    experiment: file ? await withStoredTasks(client, file) : known?.experiment,
  };
  print(await client.schedules.put(name, parseInput(scheduleRequestSchema, given, 'schedule')), formatSchedule);
  if ((await client.service()).background)
    note('The service stays up for its schedules, but nothing starts it after a reboot. For that, run: proctor serve');
}

/** Uploads the file's agents and tasks. The tasks are then known by name, so that a later upload takes effect, or by a given digest. */
async function withStoredTasks(
  client: Client,
  { spec, folder, agentFolders }: ExperimentFile,
): Promise<ExperimentSpec> {
  const found = await findTasks(client, spec.tasks, folder);
  await agentFolders.upload(client);
  // By digest, which also refuses two different folders of one name.
  const { warnings } = await client.experiments.preview({ ...spec, tasks: found.map(({ digest }) => digest) });
  // A lone arm is compared with its earlier nights.
  for (const warning of warnings) if (warning !== oneArmWarning) note(`Warning: ${warning}`);
  return {
    ...spec,
    tasks: [...new Set(found.map(({ name, digest }) => (spec.tasks.includes(digest) ? digest : name)))],
  };
}
