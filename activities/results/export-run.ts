import { ConflictError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { countResultFiles, resultFiles } from '../../core/results/files.ts';
import { movedDefinitionOf, type ResultFolder } from '../../core/results/format.ts';
import { snapshotsNamedBy } from '../../core/results/schemas.ts';
import { mask, maskLog, refuseSecret, unmaskableOf } from '../../core/results/secrets.ts';
import { writeResult } from '../../core/results/write-result.ts';
import { readBlobs } from '../../db/blobs.ts';
import { getFolder } from '../../db/folders.ts';
import { requireSnapshots } from '../../db/pruning.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { getTask } from '../../db/tasks.ts';
import { withStoredSnapshots } from '../snapshots/stored-snapshots.ts';
import { packEntries } from '../tasks/tar-entries.ts';
import { packResult } from './archive.ts';
import { knownSecrets, type ResultsContext } from './context.ts';
import { packSnapshots } from './snapshot-pack.ts';

/** An ended run's result folder, as a tar.gz. `notSecret` names host variables and providers. */
export async function exportRun(context: ResultsContext, id: string, notSecret: readonly string[]): Promise<Buffer> {
  const { db, snapshotsFolder } = context;
  const { definition: stored, status } = await getRun(db, id);
  if (!status.outcome) throw new ConflictError(`run ${id} has not ended; wait for it with: proctor show ${id} --wait`);
  await requireSnapshots(db, id);
  const definition = movedDefinitionOf(stored);
  const task = await getTask(db, definition.task.digest);
  const taskFiles = await getFolder(db, task.digest);

  const secrets = (await knownSecrets(context, task)).filter(({ name }) => !notSecret.includes(name));
  refuseSecret(mask(definition, secrets).found[0], "the run's settings");
  for (const entry of taskFiles) {
    const content = Buffer.from(entry.kind === 'file' ? entry.content : []);
    refuseSecret(
      secrets.find(({ value }) => content.includes(value)),
      `the task's ${quote(entry.path)}`,
    );
  }
  const original = await RunLog.read(db, id);
  refuseSecret(mask(unmaskableOf(original), secrets).found[0], "the run's record");
  const { log, names } = maskLog(original, secrets);

  const folder: ResultFolder = new Map();
  const count = countResultFiles();
  const add = (path: string, content: Buffer): void => {
    count(path, content.length);
    folder.set(path, content);
  };
  for (const [path, text] of writeResult({ definition, log }, task, names)) add(path, Buffer.from(text));
  add(resultFiles.task, await packEntries(taskFiles));
  const packs = await packSnapshots({ snapshotsFolder, ids: snapshotsNamedBy(log) }, readBlobs(db, id), secrets);
  add(resultFiles.start, packs.start);
  add(resultFiles.snapshots, packs.snapshots);
  const { snapshots } = status;
  const diff =
    snapshots &&
    (await withStoredSnapshots(db, snapshotsFolder, id, (store) => store.diff(snapshots.first, snapshots.last)));
  add('diff.patch', diff ?? Buffer.of());
  return packResult(id, folder);
}
