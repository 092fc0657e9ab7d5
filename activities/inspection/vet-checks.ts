import type { CheckDefinition } from '../../core/checks/check-definition.ts';
import type { Matcher } from '../../core/checks/detect.ts';
import { languagesOf, type PatternEntry } from '../../core/checks/pattern.ts';
import { InputError } from '../../core/errors.ts';
import { globMatcher } from '../../core/globs.ts';
import { parseSplits } from '../../core/induction/examples.ts';
import { languageSchema } from '../../core/matching/file-types.ts';
import { isSyntax } from '../../core/matching/pattern.ts';
import { quote } from '../../core/parse.ts';
import type { Task } from '../../core/tasks/task.ts';
import { type Ask, InspectionError, withInspector } from './inspector.ts';

const processorSeconds = 10;

type Doubt = (ask: Ask) => Promise<string | null>;

/** Refuses what a table's schema cannot see: a syntax pattern, schema, contract or example that is wrong, or a path that is ignored. */
export async function vetChecks(
  { checks, ignore }: Pick<Task, 'checks' | 'ignore'>,
  source: string,
  readHidden: (path: string) => string,
): Promise<void> {
  const isIgnored = globMatcher(ignore);
  for (const check of checks) {
    if (check.kind === 'induction')
      parseSplits(
        readHidden(`tests/${check.examples}`),
        `${source}: check ${quote(check.id)}: tests/${check.examples}`,
      );
    const ignored = globsOf(check).find(isIgnored);
    if (ignored === undefined) continue;
    throw new InputError(
      `${source}: check ${quote(check.id)}: ${quote(ignored)} is covered by "proctor.ignore", so it is never in the ` +
        "submission; to look at a build's output, use a command check",
    );
  }

  const doubts = checks.flatMap((check) => doubtsOf(check, readHidden).map((doubt) => ({ id: check.id, doubt })));
  if (doubts.length === 0) return;
  await withInspector(processorSeconds, async (ask) => {
    for (const { id, doubt } of doubts) {
      const problem = await doubt(ask).catch((error) => {
        if (error instanceof InspectionError) return error.message;
        throw error;
      });
      if (problem) throw new InputError(`${source}: check ${quote(id)}: ${problem}`);
    }
  });
}

function globsOf(check: CheckDefinition): string[] {
  if (check.kind === 'files') return [...check.require.flatMap(({ path }) => path), ...check.forbid];
  if (check.kind === 'openapi') return check.document ?? [];
  return check.kind === 'pattern' || check.kind === 'mutation' ? check.paths : [];
}

function doubtOfMatcher({ kind, value: code, language }: Matcher): Doubt | [] {
  if (kind !== 'syntax') return [];
  return async (ask) => {
    for (const each of language ? [language] : languageSchema.options)
      if ((await ask(code, 'problemOfPattern', { code }, each)) === null) return null;
    return `${quote(code)} is not a whole expression, statement or declaration of ${language ?? 'any language'}`;
  };
}

function doubtsOf(check: CheckDefinition, readHidden: (path: string) => string): Doubt[] {
  if (check.kind === 'openapi') {
    const path = `tests/${check.contract}`;
    return [
      async (ask) => {
        const problem = await ask(path, 'problemOfContract', readHidden(path));
        return problem && `${quote(path)} ${problem}`;
      },
    ];
  }
  if (check.kind === 'files') {
    return check.require.flatMap(({ schema }, index): Doubt[] => {
      if (!schema) return [];
      const key = `require[${index}].schema`;
      return [
        async (ask) => {
          const problem = await ask(key, 'problemOfSchema', schema);
          return problem && `${quote(key)} is not a JSON Schema: ${problem}`;
        },
      ];
    });
  }
  if (check.kind === 'detect') return [...check.anyOf, ...check.allOf].flatMap(doubtOfMatcher);
  if (check.kind !== 'pattern' && check.kind !== 'mutation') return [];

  const listed = (name: string, entries: PatternEntry[] = []) =>
    entries.map((entry, index) => ({ key: `${name}[${index}]`, entry }));
  const patterns =
    check.kind === 'mutation'
      ? [...listed('faults', check.faults), { key: 'rank.near', entry: check.rank?.near ?? {} }]
      : [
          ...listed('containing', check.containing),
          ...listed('require', check.require),
          ...listed('forbid', check.forbid),
        ];
  return patterns
    .filter(({ entry }) => isSyntax(entry))
    .flatMap(({ key, entry }) =>
      (languagesOf(check, entry) ?? []).map(
        (language): Doubt =>
          async (ask) => {
            const problem = await ask(key, 'problemOfPattern', entry, language);
            return problem && `${quote(key)} is not a pattern of ${language}: ${problem}`;
          },
      ),
    );
}
