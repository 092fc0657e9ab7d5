import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import type { StoredEvent } from '../events.ts';
import { hashOf } from '../fingerprint.ts';
import { parseInput } from '../parse.ts';
import { runOf } from '../run.ts';
import { resultFiles } from './files.ts';
import {
  formatName,
  formatVersion,
  identityOf,
  type Manifest,
  type MovedDefinition,
  type MovedRun,
  manifestSchema,
} from './format.ts';
import { definitionSchema, logLineSchema } from './schemas.ts';
import { recordOf } from './write-result.ts';

export function damaged(cause: string): InputError {
  return new InputError(`${cause}; the folder was edited or damaged, so export the run again`);
}

export function readManifest(text: string): Manifest {
  const source = resultFiles.manifest;
  const value = parseJson(text, source);
  const { version } = parseInput(z.object({ format: z.literal(formatName), version: z.int() }), value, source);
  if (version > formatVersion) {
    throw new InputError(
      `${source}: this is version ${version} of the format, and this Proctor reads up to ${formatVersion}; upgrade Proctor`,
    );
  }
  return parseInput(manifestSchema, value, source);
}

/** Reads the text files of a result folder, and holds them against each other. */
export function readResult(textOf: (file: string) => string): MovedRun & { manifest: Manifest } {
  const manifest = readManifest(textOf(resultFiles.manifest));
  const written: unknown = asWritten(definitionSchema, textOf(resultFiles.definition), resultFiles.definition);
  const definition = written as MovedDefinition;
  if (definition.parent?.id === definition.id) throw damaged(`${resultFiles.definition}: the run is its own parent`);
  const log = readLog(textOf(resultFiles.log));
  const run = asWritten(z.record(z.string(), z.unknown()), textOf(resultFiles.run), resultFiles.run);

  const checksums = { run: hashOf(run), ...identityOf({ definition, log }) };
  for (const part of ['definition', 'log', 'run'] as const) {
    if (checksums[part] !== manifest.checksums[part]) throw damaged(`${resultFiles[part]} does not match its checksum`);
  }
  // Only what no later Proctor will work out differently.
  const record = recordOf({ definition, log });
  const shown = runOf(record.definition, record.status);
  for (const field of ['id', 'task', 'spec', 'setup', 'key', 'state', 'checks', 'score'] as const) {
    if (hashOf(run[field]) !== hashOf(shown[field]))
      throw damaged(`${resultFiles.run}: "${field}" does not follow from the definition and the log`);
  }
  return { manifest, definition, log };
}

function readLog(text: string): StoredEvent[] {
  const log: StoredEvent[] = [];
  const keys = new Set<string>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === '') continue;
    const source = `${resultFiles.log}, line ${index + 1}`;
    const { stepKey: key = null, ...event } = asWritten(logLineSchema, line, source);
    if (event.seq !== log.length + 1) throw damaged(`${source}: this is event ${event.seq}, not ${log.length + 1}`);
    if (log.at(-1)?.event.type === 'ended') throw damaged(`${source}: this comes after the run's end`);
    if (key !== null && keys.has(key)) throw damaged(`${source}: an earlier event has this stepKey`);
    if (key !== null) keys.add(key);
    log.push({ key, event });
  }
  if (log.at(-1)?.event.type !== 'ended') throw damaged(`${resultFiles.log} stops before the run's end`);
  return log;
}

/** Zod's own result would have its keys in another order, and lack any that is named `__proto__`. */
function asWritten<T>(schema: z.ZodType<T>, text: string, source: string): T {
  const value = parseJson(text, source);
  try {
    parseInput(schema, value, source);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  return value as T;
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged(`${source} is not JSON`);
  }
}
