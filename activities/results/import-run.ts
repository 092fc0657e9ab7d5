import { randomUUID } from 'node:crypto';
import { ConflictError, InputError } from '../../core/errors.ts';
import { resultFiles } from '../../core/results/files.ts';
import { type Imported, identityOf, isSameRun, movedDefinitionOf } from '../../core/results/format.ts';
import { readResult } from '../../core/results/read-result.ts';
import { snapshotsNamedBy } from '../../core/results/schemas.ts';
import { maskLog } from '../../core/results/secrets.ts';
import { verifyRun } from '../../core/results/verify-run.ts';
import { insertImportedRun } from '../../db/import-run.ts';
import { restoreSnapshots } from '../../db/pruning.ts';
import { RunLog } from '../../db/run-log.ts';
import { getRun } from '../../db/runs.ts';
import { decodeText } from '../tasks/normalise.ts';
import { readTaskArchive } from '../tasks/read-task-archive.ts';
import { unpackResult } from './archive.ts';
import { knownSecrets, type ResultsContext } from './context.ts';
import { indexSnapshots } from './snapshot-pack.ts';

/** Checks all of a result folder's tar.gz before it stores any of it. */
export async function importRun(context: ResultsContext, archive: Buffer): Promise<Imported> {
  const { db, snapshotsFolder } = context;
  const folder = await unpackResult(archive);
  const read = (file: string): Buffer => folder.get(file) ?? missing(file);
  const { manifest, definition, log } = readResult((file) => decodeText(read(file), file));
  const names = { name: definition.task.name, source: resultFiles.task };
  const { task, files } = await readTaskArchive(read(resultFiles.task), names);
  verifyRun({ definition, log }, task);
  const given = { start: read(resultFiles.start), snapshots: read(resultFiles.snapshots) };
  const packs = await indexSnapshots({ snapshotsFolder, ids: snapshotsNamedBy(log) }, given);

  const { id } = definition;
  const own = { ...definition, salt: randomUUID(), importedAt: new Date().toISOString() };
  if (await insertImportedRun(db, { definition: own, log, task, files, packs })) return { id, outcome: 'imported' };

  const present = { definition: movedDefinitionOf((await getRun(db, id)).definition), log: await RunLog.read(db, id) };
  // The run that an export was made from still has the secrets that were masked in it, or in an export before it.
  const known = await knownSecrets(context, task);
  const isSame = [known.filter(({ name }) => manifest.masked.includes(name)), known].some((secrets) =>
    isSameRun(identityOf({ ...present, log: maskLog(present.log, secrets).log }), manifest.checksums),
  );
  if (isSame) return { id, outcome: (await restoreSnapshots(db, id, packs)) ? 'imported' : 'present' };
  throw new ConflictError(`a run ${id} with other content is here already, and stays; see it with: proctor show ${id}`);
}

function missing(file: string): never {
  throw new InputError(`${file} is missing; copy the whole folder that proctor export wrote`);
}
