/** A squashed commit has these after each of its parts, and not only at its end. */
const bookkeeping = [
  /^[a-z-]+-by:\s/i,
  /^(change-id|pr-url|reviewed-on|git-svn-id|cc):\s/i,
  /^(close[sd]?|fix(e[sd])?|resolve[sd]?|refs?|see):?(,?\s+(\S*#\d+|https?:\S+|[A-Z]+-\d+))+\.?$/i,
  /^\(cherry picked from commit \w+\)$/,
  /^-{9}$/,
];

/** A key with a hyphen, since a last paragraph such as "Expected: 3" is part of the description. */
const trailer = /^(?!BREAKING-CHANGE)[A-Z]\w*(-\w+)+:\s/;

/** A commit's message without its trailers, which name people and lead to the fix. */
export function withoutTrailers(message: string): string {
  const [subject = '', ...body] = message.trim().split(/[ \t]*\r?\n/);
  const lastParagraph = body.lastIndexOf('');
  const isTrailer = (line: string, index: number): boolean =>
    bookkeeping.some((pattern) => pattern.test(line)) ||
    (lastParagraph >= 0 && index > lastParagraph && trailer.test(line));
  return [subject, ...body.filter((line, index) => !isTrailer(line, index))]
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
