const escapes: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Every path that a diff reads, writes or deletes, as `git apply` takes it. */
export function patchPaths(patch: string): string[] {
  const paths = new Set<string>();
  // Inside a hunk, the removal of a line that starts with "-- " looks like a header.
  const left = { old: 0, new: 0 };
  for (const line of patch.split(/\r?\n/)) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      Object.assign(left, { old: Number(hunk[1] ?? 1), new: Number(hunk[2] ?? 1) });
    } else if (left.old + left.new > 0 && /^([ +-]|$)/.test(line)) {
      left.old -= Number(!line.startsWith('+'));
      left.new -= Number(!line.startsWith('-'));
    } else {
      const path = pathIn(line);
      if (path) paths.add(path);
    }
  }
  return [...paths];
}

function pathIn(header: string): string | undefined {
  const moved = /^(?:rename|copy) (?:from|to) (.+)/s.exec(header)?.[1];
  if (moved) return unquoted(moved);
  // Empty and binary files have only the `diff` line. With spaces in a name, it is clear only if both sides agree.
  const name = /^(?:---|\+\+\+) ([^\t]+)/.exec(header)?.[1] ?? /^diff --git ("?a\/(.+)) "?b\/\2$/s.exec(header)?.[1];
  return name === undefined || name === '/dev/null' ? undefined : unquoted(name).replace(/^[^/]*\//, '');
}

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    const bytes = octal?.match(/\d+/g)?.map((digits) => Number.parseInt(digits, 8));
    return bytes ? new TextDecoder().decode(Uint8Array.from(bytes)) : (escapes[letter] ?? letter);
  });
}
