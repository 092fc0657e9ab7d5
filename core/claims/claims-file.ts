import { z } from 'zod';
import { InputError, NotFoundError } from '../errors.ts';
import { readingSchema } from '../experiments/reading.ts';
import { limits } from '../limits.ts';
import { parseInput, quote, quoteKey, suggest } from '../parse.ts';
import { label } from '../tasks/task-fields.ts';
import { stepsOf } from './figure.ts';
import { formatSchema } from './formats.ts';

const statusSchema = z.enum(['draft', 'in review', 'approved', 'rejected']);
export type Status = z.infer<typeof statusSchema>;

// A key that is a number would lose its place in the file's order.
const name = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_.-]{0,79}$/u, 'must be a letter and then up to 79 letters, digits, dots or dashes');

const prose = z.string().trim().min(1).max(limits.claimCharacters);

const figure = z
  .string()
  .trim()
  .max(limits.claimCharacters)
  .refine((path) => stepsOf(path) !== null, 'must be a path in the report, such as arms[name=candidate].mean');

const otherFigure = z.strictObject({ figure });
const bound = z.union([z.number(), otherFigure]).optional();

const conditionSchema = z
  .strictObject({
    above: bound,
    atLeast: bound,
    below: bound,
    atMost: bound,
    equals: z.union([z.number(), z.string(), z.boolean(), otherFigure]).optional(),
  })
  .refine((parts) => Object.keys(parts).length > 0, 'needs one of above, atLeast, below, atMost and equals');
export type Condition = z.infer<typeof conditionSchema>;

const claimSchema = z.strictObject({
  text: prose,
  report: z.string().optional(),
  figure,
  format: formatSchema.default('number'),
  expect: conditionSchema.optional(),
  status: statusSchema.default('draft'),
  approval: z.string().optional(),
  note: prose.optional(),
});
export type Claim = z.infer<typeof claimSchema> & { id: string; report: string };

const sourceSchema = z
  .strictObject({
    file: z.string().min(1).optional(),
    experiment: z.string().min(1).optional(),
    ...readingSchema.omit({ failOn: true }).shape,
  })
  .refine(({ file, experiment }) => !file !== !experiment, 'must have either "file" or "experiment"')
  .refine(
    ({ file, experiment, ...reading }) => !file || Object.keys(reading).length === 0,
    'is a saved report, which cannot be analysed again; leave only "file"',
  );
export type Source = z.infer<typeof sourceSchema>;

const fileSchema = z.strictObject({
  title: label.default('Claims'),
  reports: z.record(name, sourceSchema).refine((all) => Object.keys(all).length > 0, 'must not be empty'),
  claims: z
    .record(name, claimSchema)
    .refine((all) => Object.keys(all).length <= limits.claims, `must have at most ${limits.claims} claims`),
});

export interface ClaimsFile {
  /** What to call the file in a message. */
  path: string;
  title: string;
  reports: ReadonlyMap<string, Source>;
  claims: readonly Claim[];
}

export function parseClaimsFile(tree: unknown, path: string): ClaimsFile {
  const { title, reports, claims } = parseInput(fileSchema, tree, path);
  const names = Object.keys(reports);
  const resolved = Object.entries(claims).map(([id, { approval, ...claim }]): Claim => {
    const report = claim.report ?? (names.length === 1 ? names[0] : undefined);
    const where = placeOf(path, 'claims', id, 'report');
    if (report === undefined) throw new InputError(`${where} is missing; name one of ${names.join(', ')}`);
    if (!names.includes(report)) throw new InputError(`${where} is not under "reports"; ${suggest(report, names)}`);
    return { ...claim, id, report, ...(claim.status === 'approved' && { approval }) };
  });
  return { path, title, reports: new Map(Object.entries(reports)), claims: resolved };
}

/** The file with only those claims. */
export function narrowedTo(file: ClaimsFile, ids: readonly string[]): ClaimsFile {
  const known = file.claims.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new NotFoundError(`${file.path} has no claim ${quote(unknown)}; ${suggest(unknown, known)}`);
  return { ...file, claims: file.claims.filter(({ id }) => ids.includes(id)) };
}

/** A key of the file, as a message starts. */
export function placeOf(path: string, ...keys: string[]): string {
  return `${path}: ${quoteKey(keys)}`;
}
