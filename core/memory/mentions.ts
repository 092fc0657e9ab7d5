/** Whether words in prose take an option up, or only say that it was passed over. */

const clauseEnd = /[.!?](?=\s|$)|;|\n\s*(?:\n|[-*•] )|\b(?:but|so|and (?=I |we |used |chose |went |added |kept ))/gi;
const turnsDown =
  /\b(?:not|no|never|without|neither|nor|cannot|instead of|rather than|in place of|avoid\w*|reject\w*|declin\w*|rul(?:e|es|ed|ing)[- ]out|remov\w*|dropp?\w*|skipp?\w*|forb[ia]d\w*|against)\b|n['’]t\b/i;
const isTurnedDown =
  /^[^,]{0,80}?(?:,? (?:which|that)|, but \w+)?[ (]+(?:(?:is|are|was|were|has been|have been|had been|remains?)\s+(?:\w+ly |already |also )?)?(?:ruled[- ]out|rejected|avoided|declined|forbidden|off the table|not (?:an option|allowed|permitted|used|needed|available))\b/i;
const reach = 200;

/** Whether the clause around a match turns it down: "rather than Redis", or "Redis was ruled out". */
export function isAvoided(prose: string, start: number, end: number): boolean {
  const before =
    prose
      .slice(Math.max(0, start - reach), start)
      .split(clauseEnd)
      .at(-1) ?? '';
  const [after = ''] = prose.slice(end, end + reach).split(/[.!?](?=\s|$)|;|\n\s*\n/);
  // In "Instead of a map, I used Redis", what is turned down ends at the comma.
  const governing = before.split(/,\s+(?=(?:I|we|it|this|the \w+ now)\b)/i).at(-1) ?? '';
  return turnsDown.test(governing) || isTurnedDown.test(after.replaceAll(/\s+/g, ' '));
}

/** Case, Unicode form and white space do not make another proposal. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().replaceAll(/\s+/g, ' ').trim();
}
