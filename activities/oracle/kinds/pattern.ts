import type { PatternEntry } from '../../../core/checks/pattern.ts';
import { languages, typeOfFile } from '../../../core/matching/file-types.ts';
import { judgePatterns, type Searched } from '../../../core/matching/judge-patterns.ts';
import { reachesInto, wholePathMatcher } from '../../../core/matching/paths.ts';
import { withInspector } from '../../inspection/inspector.ts';
import type { Grade } from '../grader.ts';
import type { Source } from '../submission.ts';

export const gradePattern: Grade<'pattern'> = async (check, { submission }) => {
  const sources = await submission.sources(check.paths, check.exclude);
  const [judgedIn, selectorsOf] = [scoped([...check.require, ...check.forbid]), scoped(check.containing ?? [])];

  return withInspector(check.timeoutSeconds, async (ask) => {
    const searched: Searched[] = [];
    for (const source of sources) {
      const { path } = source;
      const own = judgedIn(source);
      const patterns = [...own, ...selectorsOf(source)];
      const results =
        'problem' in source
          ? patterns.map(() => ({ problem: source.problem }))
          : await ask(path, 'match', source.text, patterns, check.language ?? typeOfFile(languages, path));

      // A file that cannot be searched stays in, since it may be one of those that the check is about.
      if (check.containing && results.slice(own.length).every((found) => 'count' in found && found.count === 0))
        continue;
      searched.push({
        path,
        found: new Map(own.map((entry, index) => [entry, results[index] as (typeof results)[0]])),
      });
    }
    return judgePatterns(check, searched);
  });
};

/** Gives those of the entries that are for a file. */
function scoped(entries: readonly PatternEntry[]): (source: Source) => PatternEntry[] {
  const scopes = entries.map((entry) => ({ entry, isFor: scopeOf(entry) }));
  return (source) => scopes.filter(({ isFor }) => isFor(source)).map(({ entry }) => entry);
}

function scopeOf({ paths }: PatternEntry): (source: Source) => boolean {
  if (!paths) return () => true;
  const matches = wholePathMatcher(paths);
  return (source) =>
    matches(source.path) || ('isLink' in source && paths.some((glob) => reachesInto(glob, source.path)));
}
