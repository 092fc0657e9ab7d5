import picomatch from 'picomatch';

/**
 * Tests workspace-relative paths against a task's `ignore` or `protected` globs. A glob with no slash, a trailing one
 * aside, matches a name at any depth. A matched folder covers everything below it. No globs match nothing.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const options = { dot: true, nonegate: true, windows: false, flags: 's' };
  const parsed = globs.map(parseGlob);
  const matcherFor = (anyDepth: boolean): ((text: string) => boolean) =>
    picomatch(
      parsed.filter((glob) => glob.anyDepth === anyDepth && glob.pattern).map((glob) => glob.pattern),
      options,
    );
  const matchesName = matcherFor(true);
  const matchesPath = matcherFor(false);
  return (path) =>
    path.split('/').some((name, index, names) => matchesName(name) || matchesPath(names.slice(0, index + 1).join('/')));
}

export function parseGlob(glob: string): { pattern: string; anyDepth: boolean } {
  const trimmed = glob.replace(/\/+$/, '');
  const name = /^(?:\*\*\/)?([^/]+)$/.exec(trimmed)?.[1];
  return name ? { pattern: name, anyDepth: true } : { pattern: trimmed.replace(/^\.?\//, ''), anyDepth: false };
}
