import { z } from 'zod';
import { fixes } from './fixes/fixes.ts';
import { fixesFindingsSchema, fixesOptionsSchema } from './fixes/shapes.ts';
import { memory } from './memory/memory.ts';
import { memoryFindingsSchema, memoryOptionsSchema } from './memory/shapes.ts';
import { parity } from './parity/parity.ts';
import { parityFindingsSchema, parityOptionsSchema } from './parity/shapes.ts';
import type { Study } from './study.ts';
import { supportFindingsSchema, supportOptionsSchema } from './support/shapes.ts';
import { support } from './support/support.ts';

export const studyOptionsSchema = z
  .discriminatedUnion('kind', [parityOptionsSchema, fixesOptionsSchema, memoryOptionsSchema, supportOptionsSchema])
  .meta({ id: 'StudyOptions' });
export type StudyOptions = z.infer<typeof studyOptionsSchema>;

export const studyFindingsSchema = z
  .discriminatedUnion('kind', [parityFindingsSchema, fixesFindingsSchema, memoryFindingsSchema, supportFindingsSchema])
  .meta({ id: 'StudyFindings' });
export type StudyFindings = z.infer<typeof studyFindingsSchema>;

/** A study is only ever given its own options, facts and findings. */
export type SomeStudy = Study<StudyOptions, unknown, StudyFindings, unknown>;

const studies: Record<StudyOptions['kind'], SomeStudy> = { parity, fixes, memory, support };

export function studyOf({ kind }: Pick<StudyOptions, 'kind'>): SomeStudy {
  return studies[kind];
}
