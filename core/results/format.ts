import { z } from 'zod';
import type { StoredEvent } from '../events.ts';
import { hashOf } from '../fingerprint.ts';
import type { RunDefinition } from '../run.ts';

/** Raise it when an older Proctor would misread a folder, and go on reading every earlier version. */
export const formatVersion = 1;
export const formatName = 'proctor-result';

/** A folder's files, by their paths in it. */
export type ResultFolder = Map<string, Buffer>;

/** The salt stays behind: it serves only a live run, and an import draws a new one. */
export type MovedDefinition = Omit<RunDefinition, 'salt' | 'importedAt'>;

export interface MovedRun {
  definition: MovedDefinition;
  log: StoredEvent[];
}

export function movedDefinitionOf({ salt: _salt, importedAt: _at, ...definition }: RunDefinition): MovedDefinition {
  return definition;
}

export const manifestSchema = z.object({
  format: z.literal(formatName),
  version: z.literal(formatVersion),
  checksums: z.object({ run: z.string(), definition: z.string(), log: z.string() }),
  masked: z.array(z.string()).describe('The host variables and providers whose secrets were taken out of the log'),
});
export type Manifest = z.infer<typeof manifestSchema>;

type Identity = Pick<Manifest['checksums'], 'definition' | 'log'>;

/** Of the values and not the bytes, so that line endings and indentation do not count. */
export function identityOf({ definition, log }: MovedRun): Identity {
  return { definition: hashOf(definition), log: hashOf(log.map(hashOf)) };
}

export function isSameRun(a: Identity, b: Identity): boolean {
  return a.definition === b.definition && a.log === b.log;
}

export const importedSchema = z
  .object({ id: z.string(), outcome: z.enum(['imported', 'present']).describe('`present` changed nothing') })
  .meta({ id: 'Imported' });
export type Imported = z.infer<typeof importedSchema>;
