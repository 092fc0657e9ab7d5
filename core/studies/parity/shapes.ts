import { z } from 'zod';
import { checkRecordSchema } from '../../check.ts';
import { globs } from '../../tasks/task-fields.ts';

const kind = z.literal('parity');
const threshold = z.number().min(0).max(1).default(0.3);

export const parityOptionsSchema = z.strictObject({
  kind,
  thresholds: z.strictObject({ partialAgreement: threshold, filesJaccard: threshold }).prefault({}),
  exclude: globs.default([]).describe('Generated files to leave out, beside the usual ones'),
});
export type ParityOptions = z.infer<typeof parityOptionsSchema>;

const buildSchema = checkRecordSchema.shape.build.unwrap();
export type Build = z.infer<typeof buildSchema>;

const failureSchema = z.enum(['build_error', 'failing_tests', 'loop', 'gave_up', 'budget']);
export type Failure = z.infer<typeof failureSchema>;

const rate = z.number().nullable();

const sideSchema = z.object({
  runs: z.array(z.string()),
  passRate: z.number().describe('The share of its runs that passed every check'),
  build: buildSchema.nullable().describe('The commonest; null where no check tells'),
  testRate: z.number().describe("The share of the oracle's tests that passed"),
  progress: rate.describe(
    'The share of the way from the untouched start to all tests; null if all passed at the start',
  ),
  filesTouched: z.array(z.string()),
  linesEdited: z.number().describe('Added plus removed'),
  failure: failureSchema.nullable().describe('The commonest; null if every run passed'),
});
export type Side = z.infer<typeof sideSchema>;

const taskSchema = z.object({
  task: z.string(),
  startTestRate: rate,
  teacher: sideSchema,
  student: sideSchema,
  filesJaccard: rate.describe('Null when neither touched a file'),
  linesEditedRatio: rate.describe("The student's over the teacher's; null when the teacher has none"),
  approachMatch: z.boolean().describe('Whether they changed the same file most'),
});
export type TaskParity = z.infer<typeof taskSchema>;

export const parityFindingsSchema = z.object({
  kind,
  teacher: z.string(),
  student: z.string(),
  teacherPassRate: rate,
  studentPassRate: rate,
  agreement: rate.describe('How often both passed or both failed'),
  table: z
    .object({ bothPassed: z.int(), onlyTeacher: z.int(), onlyStudent: z.int(), bothFailed: z.int() })
    .describe('Pairs of runs'),
  partialAgreement: rate.describe('The mean over tasks of the lower test rate'),
  filesJaccard: rate,
  approachMatchRate: rate,
  progress: z.object({
    teacher: rate,
    student: rate,
    gap: rate.describe("The student's minus the teacher's"),
    interval: z.tuple([z.number(), z.number()]).nullable(),
    margin: z.number(),
    noWorse: z.enum(['yes', 'no', 'unknown']),
  }),
  tasks: z.array(taskSchema).describe('Those with a scored run of both sides on one repeat'),
});
export type ParityFindings = z.infer<typeof parityFindingsSchema>;
