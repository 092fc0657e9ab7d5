const token = /"(?:[^"\\]|\\.)*"|[[{]\s*[\]}]|[[\]{},:]|[^\s[\]{},:"]+/g;

/** Deeper levels get no more room, since the indents of a deep document would grow with the square of its size. */
const deepest = 20;

/** Null if it is not JSON. It only moves white space, so long numbers and repeated keys stay as they were written. */
export function indentJson(text: string): string | null {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newLine = (step: number): string => {
    depth += step;
    return `\n${'  '.repeat(Math.min(depth, deepest))}`;
  };
  const spaced = (part: string): string => {
    if (part === '[' || part === '{') return part + newLine(1);
    if (part === ']' || part === '}') return newLine(-1) + part;
    return part === ',' ? part + newLine(0) : part === ':' ? ': ' : part;
  };
  return (text.match(token) ?? []).map(spaced).join('');
}
