/** Whether words in prose take an option up, or only say that it was passed over. */

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const sentenceEnd = anyOf(/(?<!\b(?:e\.g|i\.e|vs))[.!?](?=\s|$)/, /;/, /\n\s*\n/, /\n\s*(?:[-*•]|\d+\.) /);
const clauseEnd = anyOf(
  sentenceEnd,
  /\b(?:but|so|because|since|by (?:using|adding|switching|moving|storing|choosing))\b/,
  /\b(?:and|now) (?:use[sd]|add(?:ed)?|switch(?:ed)?|moved?|stored|chose|went|kept)\b/,
  /\bin favou?r of\b|, (?:add|use|switch to)\b/,
  // In "Instead of a map, I used Redis", what is turned down ends where the next subject starts.
  /(?<!\b(?:that|if|think|should|could|would|did|do|can))\s(?=(?:I|we)\b)|,\s+(?=(?:it|this|the \w+ now)\b)/,
);
const turnsDown = anyOf(
  /\b(?:not(?! only)|no|never|without|neither|nor|cannot|instead of|rather than|in place of|against|unlike)\b|n['’]t\b/,
  /\b(?:avoid|reject|declin|remov|dropp?|skipp?|forb[ia]d|prohibit|disallow)\w*/,
  // Only of their own object, unlike in "Store banned users in Redis".
  /\b(?:(?:refus|veto|discard|dismiss|replac)\w*|ban(?:s|ned)|turn(?:s|ed)? down) (?:(?:an?|the) (?:\w+ )?)?[`*]*$/,
  /\brul(?:e|es|ed|ing)[- ]out\b|\b(?:away from|clear of)\b/,
);
const refused = anyOf(
  /ruled[- ]out|rejected|avoided|declined|forbidden|prohibited|disallowed|banned|refused|vetoed|turned down|off the table|off[- ]limits/,
  /(?:not|never|no longer|can(?:no|['’])t be|\w+n['’]t(?: be)?) (?:an option|allowed|permitted|used|added|needed|available)/,
).source;
/** It stops at a clause with a subject of its own: "Redis, since the map was rejected". */
const aside = /^(?:(?! (?:because|since|so|while|after|now that) (?!it\b|that\b))[^,]){0,80}?/.source;
const being = /(?:is|are|was|were|has been|have been|had been|remains?) (?:\w+ly |already |also )?/.source;
const nextClause = /\b(?:but|so|which|and)\b[^,]{0,50}?/.source;
const refusing = /\b(?:against|reject(?:ed|s)|avoided|skipped|forbids)|(?:\bnot|n['’]t) (?:use|add|take|adopt|choose)/
  .source;
// "I added Redis" stands, even with "though it was ruled out".
const takesUp =
  /(?<!(?:have|['’]ve) )\b(?:used|added|chose|adopted|installed|(?:switched|moved) to|went with) (?:an? |the )?[`*]*$/i;
// "Redis, which was rejected"
const isRefused = RegExp(String.raw`${aside}(?:,? (?:which|that))?[ (]+(?:${being})?(?:${refused})\b`, 'i');
// "Redis would work. However, it was ruled out"
const isRefusedNext = RegExp(
  String.raw`^(?:(?:however|but|unfortunately),? )?(?:it|that|this)(?: option| approach)? (?:${being})?(?:${refused})\b`,
  'i',
);
const isTurnedDown = anyOf(
  // "Redis would work, but it is not an option"
  RegExp(String.raw`${aside}, but \w+ (?:${being})?(?:${refused})\b`),
  // "I considered Redis, but decided against it", and not "but did not use it for tokens"
  RegExp(String.raw`${nextClause}(?:${refusing}) (?:it|that|them)\b(?! (?:for|in|when)\b)`),
  // "Redis, which a commit ruled out", and not "which rules out lost sessions"
  RegExp(String.raw`${nextClause}\brule[sd]? (?:(?:it|that|this|them) )?out(?: *[,(]|$| (?:as|because|for|in)\b)`),
);
const headsRefusals = anyOf(RegExp(String.raw`\b(?:${refused})\b`), /(?:\bnot|n['’]t) (?:use|add|taken?)\b/);
const reach = 200;

/** Whether the words around a match turn it down: "rather than Redis", or "Redis was ruled out". */
export function isAvoided(prose: string, start: number, end: number): boolean {
  const before =
    prose
      .slice(Math.max(0, start - reach), start)
      .split(clauseEnd)
      .at(-1) ?? '';
  const [after = '', next = ''] = prose
    .slice(end, end + reach)
    .split(sentenceEnd)
    .map((sentence) => sentence.replaceAll(/\s+/g, ' ').trimEnd());
  const isTakenUp = takesUp.test(prose.slice(Math.max(0, start - reach), start));
  return (
    turnsDown.test(before) ||
    isTurnedDown.test(after) ||
    (!isTakenUp && (isRefused.test(after) || isRefusedNext.test(next.trimStart()))) ||
    isListedAsRefused(prose.slice(Math.max(0, start - 5 * reach), start))
  );
}

/** Whether it is in an item of a list whose heading is such as "Ruled out:" or "What I did not use". */
function isListedAsRefused(before: string): boolean {
  const lines = before.split('\n');
  const isItem = (line: string): boolean => /^\s*(?:[-*•]|\d+\.) /.test(line);
  if (!isItem(lines.at(-1) ?? '')) return false;
  const heading = lines.findLast((line) => /^\S/.test(line) && !isItem(line)) ?? '';
  return /^#|^\*\*|:\W*$/.test(heading) && headsRefusals.test(heading.split(clauseEnd).at(-1) ?? '');
}

/** Case, Unicode form and white space do not make another proposal. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ').trim();
}
