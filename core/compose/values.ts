/** The small values of a Compose file, most of which can be written in more than one way. */
import { z } from 'zod';

/** Stands for a variable while a file is checked at upload, when its value is not known yet. */
export const notYetKnown = '\uE000';

export const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const name = z.string().regex(/^[A-Za-z0-9][\w.-]{0,62}$/);

export const absolutePath = z.string().refine((path) => /^[/\uE000]/.test(path), 'must be an absolute path');

/** A value that `read` understands. One that is blank, as an unset variable leaves it, counts as absent. */
function readAs<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T | undefined> {
  return text
    .transform((written, context) => {
      if (written === '' || written.includes(notYetKnown)) return undefined;
      const value = read(written);
      if (value === undefined) context.addIssue({ code: 'custom', message: `must be ${expected}` });
      return value;
    })
    .optional();
}

export function matching(pattern: RegExp, expected: string): z.ZodType<string | undefined> {
  return readAs(expected, (written) => (pattern.test(written) ? written : undefined));
}

export const flag = readAs('true or false', (written) => {
  if (/^(true|yes|on|y)$/i.test(written)) return true;
  return /^(false|no|off|n)$/i.test(written) ? false : undefined;
});

export const count = readAs('a whole number', (written) => (/^\d{1,9}$/.test(written) ? Number(written) : undefined));

export const processors = readAs('a number of processors, such as 0.5', (written) =>
  /^\d*\.?\d+$/.test(written) ? Number(written) : undefined,
);

export const bytes = readAs('a size, such as 512m or 2g', (written) => {
  const [, number, unit = ''] = /^(\d*\.?\d+) ?(?:([kmgt])i?)?b?$/i.exec(written) ?? [];
  return number ? Math.floor(Number(number) * 1024 ** (unit ? 'kmgt'.indexOf(unit.toLowerCase()) + 1 : 0)) : undefined;
});

const unitMs: Record<string, number> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const milliseconds = readAs('a duration, such as 500ms or 1m30s', (written) => {
  const parts = [...written.matchAll(/(\d+(?:\.\d+)?)(ns|us|ms|s|m|h)/gy)];
  if (written !== '0' && parts.map(([part]) => part).join('') !== written) return undefined;
  return parts.reduce((sum, [, number, unit = '']) => sum + Number(number) * (unitMs[unit] ?? 0), 0);
});

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (value === undefined || value === null ? [] : [value].flat()), z.array(item));
}

/** `NAME=VALUE` lines or a mapping. A name with no value is null. */
export const assignments = z
  .union([z.array(z.string()), z.record(z.string(), text.nullable())])
  .nullish()
  .transform((given): [string, string | null][] => {
    if (!Array.isArray(given)) return Object.entries(given ?? {});
    return given.map((line) => {
      const equals = line.indexOf('=');
      return equals === -1 ? [line, null] : [line.slice(0, equals), line.slice(equals + 1)];
    });
  });

function unescaped(_escape: string, letter: string): string {
  return { n: '\n', t: '\t' }[letter] ?? letter;
}

/** A list of words, or one line that is split as a shell would split it, though no shell runs it. */
export const words = z
  .union([z.array(text), z.string()])
  .nullish()
  .transform((given, context) => {
    if (typeof given !== 'string') return given ?? null;
    const pieces = /\\(.)|'([^']*)'|"((?:\\.|[^"\\])*)"/gs;
    const unquoted = given.replace(pieces, '');
    if (/['"\\]/.test(unquoted)) context.addIssue({ code: 'custom', message: 'has a quote that is never closed' });
    else if (/[;&|<>]/.test(unquoted)) {
      context.addIssue({ code: 'custom', message: "has a shell operator, but no shell runs it; write sh -c '...'" });
    }
    if (context.issues.length > 0) return null;
    return (given.match(/(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"\\])+/gs) ?? []).map((word) =>
      word.replace(
        pieces,
        (_, escaped, single, double) => single ?? (double ?? `\\${escaped}`).replace(/\\(.)/gs, unescaped),
      ),
    );
  });

/** The plain form of a path below the Compose file's folder, where `.` is that folder. Null for any other. */
export function innerPath(path: string): string | null {
  if (/^([/~\uE000]|git@|\w+:)/.test(path)) return null;
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && parts.pop() === undefined) return null;
    if (!['', '.', '..'].includes(part)) parts.push(part);
  }
  return parts.join('/') || '.';
}

export const ownPath = z.string().transform((path, context) => {
  const inner = innerPath(path);
  if (inner === null) context.addIssue({ code: 'custom', message: "must be a path inside the Compose file's folder" });
  return inner ?? '.';
});
