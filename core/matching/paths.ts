import picomatch from 'picomatch';

const options = { dot: true, nonegate: true, windows: false, flags: 's' };

/** Tests whole paths, as a shell would: `*.js` is only at the top, and a folder does not stand for what is in it. */
export function wholePathMatcher(globs: readonly string[]): (path: string) => boolean {
  const matches = picomatch([...globs], options);
  return (path) => matches(path);
}

/** Whether a glob could match something below `folder`. */
export function reachesInto(glob: string, folder: string): boolean {
  const parts = picomatch.scan(glob, { parts: true }).parts ?? [];
  for (const [depth, name] of folder.split('/').entries()) {
    const part = parts[depth] ?? glob;
    if (part.includes('**') || part.includes('/')) return true;
    if (depth >= parts.length - 1 || !picomatch.isMatch(name, part, options)) return false;
  }
  return true;
}
