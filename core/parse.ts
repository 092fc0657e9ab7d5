import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { InputError } from './errors.ts';

type Issue = z.core.$ZodIssue;

const problemsShown = 5;
const noNearName = 'The choices are';

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const sizeUnits: Record<string, string> = { string: 'character', array: 'item' };

/**
 * Validates what a user wrote, or throws an `InputError` with a line for each problem.
 * Text values are never echoed, as they may be keys or passwords.
 */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const result = schema.safeParse(value, { error: causeOf });
  if (result.success) return result.data;

  // A misspelt key also makes the real one missing, and is the better thing to read first.
  const issues = result.error.issues
    .flatMap(innermost)
    .sort((a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'));
  const lines = issues.slice(0, problemsShown).map((issue) => `${source}: ${sentenceOf(issue)}`);
  if (issues.length > problemsShown) lines.push(`and ${issues.length - problemsShown} more`);
  throw new InputError(lines.join('\n'));
}

/** Quotes a name from the user for a message, with control characters escaped and the length bounded. */
export function quote(name: string, longest = 120): string {
  return JSON.stringify(name.length > longest ? `${name.slice(0, longest).toWellFormed()}…` : name);
}

/** Quotes the path of a key. A name with a dash needs no brackets, whose own quotes would then be escaped. */
export function quoteKey(path: readonly PropertyKey[]): string {
  return quote(z.core.toDotPath(path).replace(/\["(\w[\w-]*)"\]/g, (_, name, at) => (at > 0 ? `.${name}` : name)));
}

/** Points from a wrong name to the nearest valid one, and lists them all when none is near. */
export function suggest(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'none is expected here';
  const distanceTo = (choice: string): number => distance(name.slice(0, 200).toLowerCase(), choice.toLowerCase());
  const nearest = valid.reduce((best, choice) => (distanceTo(choice) < distanceTo(best) ? choice : best));
  const question = `did you mean ${quote(nearest)}?`;
  const isNear = distanceTo(nearest) <= Math.max(2, nearest.length / 3);
  return isNear ? question : `${question} ${noNearName} ${valid.join(', ')}`;
}

/** Replaces a union's failure with the problems of the alternative that the user most likely meant. */
function innermost(issue: Issue): Issue[] {
  const within = (inner: Issue): Issue[] => innermost({ ...inner, path: [...issue.path, ...inner.path] });
  if (issue.code === 'invalid_key') return issue.issues.flatMap(within);
  if (issue.code !== 'invalid_union') return [issue];
  const [likeliest] = issue.errors
    .filter((problems) => !problems.some(isWrongKindOfValue))
    .sort((a, b) => unlikeliness(a) - unlikeliness(b));
  return likeliest ? likeliest.flatMap(within) : [issue];
}

/** A key that is nothing like an alternative's own counts against it more than a misspelt one does. */
function unlikeliness(problems: readonly Issue[]): number {
  return problems.length + problems.filter((problem) => problem.message.includes(noNearName)).length;
}

function isWrongKindOfValue(issue: Issue): boolean {
  return issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_value');
}

function sentenceOf({ path, message }: Issue): string {
  const continuesTheName = /^(is|has|must) /.test(message);
  if (path.length === 0) return continuesTheName ? `it ${message}` : message;
  return `${quoteKey(path)}${continuesTheName ? '' : ':'} ${message}`;
}

function causeOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return 'is missing';
  switch (issue.code) {
    case 'unrecognized_keys':
      return unknownKeys(issue.keys, issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : []);
    case 'invalid_type':
      return `must be ${typeNames[issue.expected] ?? issue.expected}, not ${kindOf(issue.input)}`;
    case 'invalid_value':
      return `must be ${alternatives(issue.values.map(literal))}`;
    case 'invalid_union':
      return unionCause(issue);
    case 'too_small':
      if (issue.origin in sizeUnits && issue.minimum === 1) return 'must not be empty';
      return bound(issue.inclusive ? 'at least' : 'more than', issue.minimum, issue.origin);
    case 'too_big':
      return bound(issue.inclusive ? 'at most' : 'less than', issue.maximum, issue.origin);
    case 'invalid_format':
      return issue.format === 'regex' ? `must match ${issue.pattern}` : `is not a valid ${issue.format}`;
    default:
      return undefined;
  }
}

function unknownKeys(keys: readonly string[], valid: readonly string[]): string {
  return keys
    .slice(0, problemsShown)
    .map((key) => `has an unknown key ${quote(key)}; ${suggest(key, valid)}`)
    .join(' It also ');
}

function unionCause(issue: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidUnion>): string | undefined {
  if (issue.inst instanceof z.ZodDiscriminatedUnion) {
    const key = issue.inst.def.discriminator;
    const expected = `must be ${alternatives([...(issue.inst._zod.propValues[key] ?? [])].map(literal))}`;
    return key in Object(issue.input) ? expected : `is missing; it ${expected}`;
  }
  const expected = issue.errors.flat().flatMap((inner) => {
    if (inner.code === 'invalid_type') return [typeNames[inner.expected] ?? inner.expected];
    return inner.code === 'invalid_value' ? inner.values.map(literal) : [];
  });
  return expected.length > 0 ? `must be ${alternatives(expected)}` : undefined;
}

function bound(relation: string, limit: number | bigint, origin: string): string {
  const unit = sizeUnits[origin];
  return unit ? `must have ${relation} ${limit} ${unit}${limit === 1 ? '' : 's'}` : `must be ${relation} ${limit}`;
}

function alternatives(choices: readonly string[]): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(new Set(choices));
}

function literal(value: unknown): string {
  return typeof value === 'string' ? quote(value) : String(value);
}

function kindOf(value: unknown): string {
  if (typeof value === 'string') return 'text';
  if (Array.isArray(value)) return 'a list';
  if (value instanceof Date) return 'a date';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
