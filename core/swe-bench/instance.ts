import { z } from 'zod';
import { InputError } from '../errors.ts';
import { parseInput, quote } from '../parse.ts';
import { label, text } from '../tasks/task-fields.ts';
import type { Row } from './rows.ts';

/** The parsers that read pytest's own output. They differ only in how they spell ids, and `pytest-log` knows each way. */
const pytestParsers = [
  ...['pytest', 'astroid', 'flask', 'marshmallow', 'pvlib', 'pyvista', 'sqlfluff', 'xarray'],
  ...['pytest_options', 'pydicom', 'pylint', 'requests'],
  ...['pytest_v2', 'astropy', 'scikit', 'sphinx'],
  ...['matplotlib', 'seaborn'],
].map((name) => `parse_log_${name}`);

/** A classic row names no parser. These are the repositories of the classic sets that do not use pytest. */
const otherParsers = new Map([
  ['django/django', 'parse_log_django'],
  ['sympy/sympy', 'parse_log_sympy'],
]);

/** Data frames write a missing value as null or as empty text. */
const optionalText = z
  .string()
  .nullish()
  .transform((value) => (value?.trim() ? value : undefined));

const testIds = z
  .preprocess((list) => (typeof list === 'string' ? fromJson(list) : list), z.array(text))
  // SWE-bench's parser took some progress marks for tests, and they are in its published lists.
  .transform((ids) => ids.filter((id) => !/^\[\d*%?\]?$/.test(id)));

/** Other columns, `hints_text` among them, are dropped. */
const instanceSchema = z.object({
  instance_id: label.regex(
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+@ -]*$/u,
    'is to name a folder, so it must start with a letter or a digit, and have only those, spaces and _ . + @ -',
  ),
  repo: text,
  base_commit: z.string().regex(/^[0-9a-f]{7,64}$/, "must be a commit's id"),
  version: z.union([z.string(), z.number().transform(String)]).nullish(),
  problem_statement: text,
  patch: optionalText,
  test_patch: optionalText,
  FAIL_TO_PASS: testIds.refine((ids) => ids.length > 0, 'is empty, so doing nothing would resolve the instance'),
  PASS_TO_PASS: testIds,
  image: optionalText,
  eval_script: optionalText,
  log_parser: optionalText,
  eval_type: optionalText,
});
export type Instance = z.infer<typeof instanceSchema>;

/** Reads a row, and refuses one whose results Proctor would not read as SWE-bench does. */
export function parseInstance({ value, source }: Row): Instance {
  const instance = parseInput(instanceSchema, value, source);
  const { repo, log_parser: parser = otherParsers.get(repo), eval_type: type = 'pass_and_fail' } = instance;
  if (parser !== undefined && !pytestParsers.includes(parser)) {
    throw new InputError(`${source}: its log parser, ${quote(parser)}, is not supported; only pytest's logs are read`);
  }
  if (type !== 'pass_and_fail') {
    throw new InputError(`${source}: its "eval_type", ${quote(type)}, is not supported; a test must be seen to pass`);
  }
  return instance;
}

/** For naming a row that may not be a valid instance. */
export function idOf({ value }: Row): string | null {
  return z.object({ instance_id: z.string() }).safeParse(value).data?.instance_id ?? null;
}

function fromJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
