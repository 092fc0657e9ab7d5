const errorLine =
  /error|fail|exception|traceback|panic|fatal|assert|denied|not found|no such|undefined|cannot|segmentation|\bERR\b|^\s*(not ok|E {2}|[✖✗×])/i;
/** Tests are often named for the errors that they provoke, and those that pass would crowd out the one that failed. */
const passedTest = /^\s*(ok \d|[✔✓√]|(--- )?PASS\b|PASSED )| (PASSED|\.\.\. ok)\s*(\[ *\d+%\]\s*)?$/;

const longestLine = 300;
const markerCharacters = 32;

/** Shortens an output to `longest` characters: its head, its tail, and as many of the error lines between as fit. */
export function extractErrorLines(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const edge = Math.floor(longest / 4);
  // At the end of a line if one is near, since half a line could hide an error from both the edge and the middle.
  const headEnd = nearOr(text.lastIndexOf('\n', edge - 1) + 1, edge);
  const tailStart = nearOr(text.indexOf('\n', text.length - edge) + 1, text.length - edge);

  const kept: string[] = [];
  const seen = new Set<string>();
  let room = longest - 2 * edge - markerCharacters;
  let omitted = 0;
  const markOmitted = (): void => {
    if (omitted > 0) kept.push(`[${omitted} characters omitted]`);
    omitted = 0;
  };
  for (const line of text.slice(headEnd, tailStart).replace(/\n$/, '').split('\n')) {
    const shown = errorIn(line);
    const cost = shown.length + 1 + (omitted > 0 ? markerCharacters : 0);
    if (shown === '' || seen.has(shown) || cost > room) {
      omitted += line.length + 1;
      continue;
    }
    markOmitted();
    kept.push(shown);
    seen.add(shown);
    room -= cost;
  }
  markOmitted();
  return [text.slice(0, headEnd).replace(/\n$/, ''), ...kept, text.slice(tailStart)].join('\n').toWellFormed();
}

/** The line, or of a long one the part around its error; empty if it has none. */
function errorIn(line: string): string {
  const at = line.search(errorLine);
  if (at === -1) return '';
  if (line.length <= longestLine) return passedTest.test(line) ? '' : line;
  const start = Math.max(0, at - longestLine / 3);
  return `…${line.slice(start, start + longestLine)}…`;
}

function nearOr(lineStart: number, position: number): number {
  return lineStart > 0 && Math.abs(lineStart - position) < longestLine ? lineStart : position;
}
