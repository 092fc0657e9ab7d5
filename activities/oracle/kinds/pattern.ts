import type { PatternEntry } from '../../../core/checks/pattern.ts';
import { languages, typeOfFile } from '../../../core/matching/file-types.ts';
import { judgePatterns, type Searched } from '../../../core/matching/judge-patterns.ts';
import { reachesInto, wholePathMatcher } from '../../../core/matching/paths.ts';
import { withInspector } from '../../inspection/inspector.ts';
import type { Grade } from '../grader.ts';
import type { Source } from '../submission.ts';

export const gradePattern: Grade<'pattern'> = async (check, { submission }) => {
  const sources = await submission.sources(check.paths, check.exclude);
  const entries = [...check.require, ...check.forbid].map((entry) => ({ entry, isFor: scopeOf(entry) }));

  return withInspector(check.timeoutSeconds, async (ask) => {
    const searched: Searched[] = [];
    for (const source of sources) {
      const { path } = source;
      const own = entries.filter(({ isFor }) => isFor(source)).map(({ entry }) => entry);
      const patterns = check.containing ? [...own, check.containing] : own;
      const results =
        'problem' in source
          ? patterns.map(() => ({ problem: source.problem }))
          : await ask(path, 'match', source.text, patterns, check.language ?? typeOfFile(languages, path));

      // A file that cannot be searched stays in, since it may be one of those that the check is about.
      const selector = results[own.length];
      if (selector && 'count' in selector && selector.count === 0) continue;
      searched.push({
        path,
        found: new Map(own.map((entry, index) => [entry, results[index] as (typeof results)[0]])),
      });
    }
    return judgePatterns(check, searched);
  });
};

function scopeOf({ paths }: PatternEntry): (source: Source) => boolean {
  if (!paths) return () => true;
  const matches = wholePathMatcher(paths);
  return (source) =>
    matches(source.path) || ('isLink' in source && paths.some((glob) => reachesInto(glob, source.path)));
}
