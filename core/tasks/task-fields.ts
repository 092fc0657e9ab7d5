import { z } from 'zod';
import { isInnerPath } from '../file-tree.ts';
import { quote } from '../parse.ts';

const systemFolders = ['/bin', '/dev', '/etc', '/lib', '/lib64', '/proc', '/sbin', '/sys', '/tmp', '/usr', '/var'];
/** Folders in which nothing at any depth can be the working directory. */
const reservedTrees = ['/tests', '/logs', '/solution', '/dev', '/proc', '/sys'];

/** A week. Timers overflow at 24 days and then fire at once. */
const longestTimeoutSeconds = 7 * 24 * 60 * 60;

const anyText = z.string().refine((value) => !value.includes('\0'), 'must not contain a NUL character');

export const text = anyText.refine((value) => value.trim() !== '', 'must not be empty');

export const label = z
  .string()
  .max(200)
  .refine((value) => value.trim() !== '', 'must not be empty')
  .refine((value) => !/\p{Cc}/u.test(value), 'must not contain control characters');

export const seconds = z.number().positive().max(longestTimeoutSeconds);

export const absolutePath = z
  .string()
  .refine((path) => path.startsWith('/') && isInnerPath(path.slice(1)), 'must be an absolute path with no "." or ".."');

export const workdir = text
  .transform((path) => path.replace(/(?<=[^/])\/+$/, ''))
  .refine((path) => path !== '/' && !isReserved(path), {
    error: (issue) => `is ${quote(String(issue.input))}, which the sandbox needs for itself; use a folder such as /app`,
  })
  .pipe(absolutePath);

export const globs = z.array(
  text
    .transform((glob) => glob.replace(/(?<=[^/])\/+$/, ''))
    .refine(isInnerPath, 'must be relative to the working directory, with no "." or ".." in its path')
    .refine((glob) => !glob.startsWith('!'), 'must not start with "!"; list the paths to match, not the exceptions'),
);

export const repositoryUrl = text.refine(
  (url) => !/^https?:\/\/[^/]*@/.test(url),
  "must hold no credentials; git's own settings supply them",
);

export const commitId = z.string().regex(/^[0-9a-f]{7,64}$/, "must be a commit's id, since a branch or a tag can move");

export const variables = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, 'is not a variable name; use letters, digits and "_"'),
  anyText,
);

/** Harbor's older spelling of a size, such as "2G", in mebibytes. */
export const legacySize = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^\d+(\.\d+)?[KMG]$/, 'must be a size such as "2G" or "512M"')
  .transform((size) => Math.floor(Number.parseFloat(size) * 1024 ** ('KMG'.indexOf(size.slice(-1)) - 1)))
  .refine((mebibytes) => mebibytes > 0, 'must be at least "1M"');

/** A field that Proctor cannot honour. It may be present only with a value that asks for nothing: 0 or []. */
export function unsupported(advice: string): z.ZodOptional<z.ZodUnknown> {
  const asksForNothing = (value: unknown): boolean => value === 0 || (Array.isArray(value) && value.length === 0);
  return z.unknown().refine(asksForNothing, `is not supported; ${advice}`).optional();
}

function isReserved(path: string): boolean {
  return systemFolders.includes(path) || reservedTrees.some((tree) => `${path}/`.startsWith(`${tree}/`));
}
