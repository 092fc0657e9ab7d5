import { z } from 'zod';

export const verdictSchema = z.enum(['on_track', 'off_track', 'unreadable', 'failed']);
export type Verdict = z.infer<typeof verdictSchema>;

const phrase = String.raw`(?<![a-z])(?<side>on|off)[ _\u00a0\u2011-]?track(?![a-z])`;
const decoration = String.raw`[^\p{L}\n]{0,20}`;
const label = String.raw`(?:\p{L}{1,20} ){0,2}(?:verdict|status|assessment|answer|judge?ment|result)(?: is)?`;

/** The verdict opens a line, after nothing but markup and perhaps a label. */
const opening = new RegExp(`^${decoration}(?:${label}${decoration})?${phrase}`, 'imu');
const anywhere = new RegExp(phrase, 'giu');
const alternative = /^[^\p{L}\n]{0,8}(?:\?|(?:or[^\p{L}\n]{1,8})?(?:on|off)[ _-]?track)/iu;

/** Reads the judge's answer. What could be either verdict is unreadable: a wrong guess would steer the agent. */
export function readVerdict(answer: string): { verdict: Exclude<Verdict, 'failed'>; guidance: string } {
  const thoughts = answer.lastIndexOf('</think>');
  const text = thoughts === -1 ? answer : answer.slice(thoughts + '</think>'.length);
  const found = opening.exec(text) ?? soleMention(text);
  const after = found ? text.slice(found.index + found[0].length) : '';
  if (!found || alternative.test(after)) return { verdict: 'unreadable', guidance: '' };
  const verdict = found.groups?.side?.toLowerCase() === 'on' ? 'on_track' : 'off_track';
  return { verdict, guidance: withoutMarkup(after) || text.slice(0, found.index).trim() };
}

/** Within a sentence, a verdict counts only in capitals, not negated, and without the other one anywhere. */
function soleMention(text: string): RegExpExecArray | undefined {
  const mentions = [...text.matchAll(anywhere)];
  if (new Set(mentions.map(({ groups }) => groups?.side?.toLowerCase())).size > 1) return undefined;
  return mentions.find(({ 0: words, index }) => {
    const isNegated = /(\bnot|n['’]t|\bno longer|\bnever)\b[^.\n]*$/i.test(text.slice(Math.max(0, index - 30), index));
    return words === words.toUpperCase() && !isNegated;
  });
}

/** Drops what closes the verdict's own markup, and leaves what opens the guidance's. */
function withoutMarkup(text: string): string {
  const rest = text.replace(/^(?:<\/\w+>|[*_`"'\])}.:,;!])*(?:\s*(?:[-–—:]\s|```\s*\n))?/, '').trim();
  return /[\p{L}\p{N}]/u.test(rest) ? rest : '';
}
