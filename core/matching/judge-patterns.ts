import type { CheckOf } from '../checks/check-definition.ts';
import { quorumOf } from '../checks/common.ts';
import type { PatternEntry } from '../checks/pattern.ts';
import { quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import { type Finding, failure } from './findings.ts';
import { describePattern, type Found } from './pattern.ts';

/** What was found of each pattern that is for this file. `problem` says why nothing could be. */
export interface Searched {
  path: string;
  found: Map<PatternEntry, Found | { problem: string }>;
}

const nameOf = (entry: PatternEntry): string => entry.name ?? describePattern(entry);

export function judgePatterns(check: CheckOf<'pattern'>, files: readonly Searched[]): Finding {
  if (!files.some(({ found }) => found.size > 0)) {
    const containing = check.containing
      ? ` and contains ${[...new Set(check.containing.map(nameOf))].join(' or ')}`
      : '';
    const detail = `no file matches ${check.paths.map((glob) => quote(glob)).join(' or ')}${containing}`;
    return { status: 'NOT_ATTEMPTED', detail };
  }
  const resultsOf = (entry: PatternEntry) =>
    files.flatMap(({ path, found }) => {
      const result = found.get(entry);
      return result ? [{ path: quote(path), result }] : [];
    });

  const forbidden = check.forbid.flatMap((entry) =>
    resultsOf(entry).flatMap(({ path, result }) =>
      'problem' in result
        ? [`${path} ${result.problem}, so it may hide what is forbidden`]
        : result.matches.map(
            ({ line, text }) => `${nameOf(entry)} is forbidden, and ${path} line ${line} has ${quote(text)}`,
          ),
    ),
  );

  const lacking = check.require.flatMap((entry) => {
    const results = resultsOf(entry);
    const having = results.filter(({ result }) => 'count' in result && result.count > 0).length;
    const needed = quorumOf(entry, results.length);
    if (having >= needed) return [];
    const [unread = ''] = results.flatMap(({ path, result }) =>
      'problem' in result ? ` (${path} ${result.problem})` : [],
    );
    return [`${nameOf(entry)} is in ${having} of ${count(results.length, 'file')}, and must be in ${needed}${unread}`];
  });

  const met = check.require.length - lacking.length;
  const problems = [...forbidden, ...(met < (check.atLeast ?? check.require.length) ? lacking : [])];
  if (problems.length > 0) return failure(problems);
  const parts = [
    check.require.length > 0 && `${met} of ${count(check.require.length, 'required pattern')}`,
    check.forbid.length > 0 && 'nothing forbidden',
  ];
  return { status: 'PASS', detail: `found ${parts.filter(Boolean).join(' and ')} in ${count(files.length, 'file')}` };
}
