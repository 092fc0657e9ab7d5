import { z } from 'zod';

export const verdictSchema = z.enum(['on_track', 'off_track', 'unreadable', 'failed']);
export type Verdict = z.infer<typeof verdictSchema>;

const track = String.raw`[ _*\u00a0\p{Pd}]{0,5}track(?![a-z])`;
const mention = new RegExp(`(?<![a-z])(on|off)${track}`, 'giu');
/** The question, echoed: "ON TRACK or OFF TRACK". */
const choice = new RegExp(`(?<![a-z])(?:on|off)${track}[ *"'\`]*(?:or|[/|])[ *"'\`]*(?:on|off)${track}`, 'giu');

const decoration = String.raw`(?:\[x\]|[^\p{L}]){0,20}`;
const label = String.raw`(?:\p{L}{1,20} ){0,2}(?:verdict|status|assessment|answer|judge?ment|result|decision|conclusion|evaluation|outcome|overall)(?: is)?`;
const onlyLabel = new RegExp(`^${decoration}(?:${label}${decoration})?$`, 'iu');
const sentenceGoesOn = /^ +(?!because|since|so far|overall)\p{Ll}/u;
const doubtBefore =
  /(?:\b(?:not|no longer|never|hardly|far from|if|whether|would|could|might|risks?)|n['’]t)\b[^.,;:]{0,30}$|\[ \]\W*$/i;
const doubtAfter = /^[^\p{L}]{0,8}\?|^\W{0,4}[:=]\W*(?:no|false)\W*$/iu;

interface Mention {
  verdict: 'on_track' | 'off_track';
  start: number;
  end: number;
  /** In capitals or in bold. */
  isStressed: boolean;
  /** It opens a line, after nothing but markup and perhaps a label, and is not the subject of a sentence. */
  standsAlone: boolean;
}

/** Reads the judge's answer. What could be either verdict is unreadable: a wrong guess would steer the agent. */
export function readVerdict(answer: string): { verdict: Exclude<Verdict, 'failed'>; guidance: string } {
  const whole = unwrapped(answer);
  const text = whole.replace(choice, '');
  const mentions = assertionsIn(text);
  const alone = mentions.filter(({ standsAlone }) => standsAlone);
  // Within a sentence a verdict counts only if it is stressed, and never beside an echo of the instruction.
  const found = alone[0] ?? (text === whole ? mentions.find(({ isStressed }) => isStressed) : undefined);
  if (!found || (found.standsAlone ? alone : mentions).some(({ verdict }) => verdict !== found.verdict)) {
    return { verdict: 'unreadable', guidance: '' };
  }
  const guidance = found.standsAlone ? tidied(text.slice(found.end)) || tidied(text.slice(0, found.start)) : text;
  return { verdict: found.verdict, guidance };
}

/** The answer without its thoughts, finished or not, or a code fence around all of it; JSON becomes labelled lines. */
function unwrapped(answer: string): string {
  // Some servers drop the opening tag. A tag after a space or a quote is only being talked about.
  const said = answer.replace(/^\s*<think(?:ing)?>.*?(?:<\/think(?:ing)?>|$)|^.*?(?<![ `'"])<\/think(?:ing)?>/is, '');
  const text = said.trim().replace(/^```\w*\r?\n((?:(?!```).)*)```$/s, '$1');
  try {
    const fields = Object.entries(z.record(z.string(), z.unknown()).parse(JSON.parse(text)));
    return fields.flatMap(([name, value]) => (typeof value === 'number' ? [] : `${name}: ${asText(value)}`)).join('\n');
  } catch {
    return text.trim();
  }
}

function asText(value: unknown): string {
  if (typeof value !== 'object') return String(value);
  return Object.values(value ?? {})
    .map(asText)
    .join('\n');
}

/** The mentions that are not negated, supposed or asked. */
function assertionsIn(text: string): Mention[] {
  return [...text.matchAll(mention)].flatMap(({ 0: words, 1: side = '', index }) => {
    const end = index + words.length;
    const before = text.slice(Math.max(0, index - 200), index).replace(/^.*\n/s, '');
    const after = text.slice(end, end + 200).replace(/\n.*/s, '');
    if (doubtBefore.test(before) || doubtAfter.test(after)) return [];
    const inCapitals = words === words.toUpperCase();
    const start = index - before.length;
    const isAnnounced = /\p{L}/u.test(before) || (inCapitals && start === 0);
    const standsAlone = onlyLabel.test(before) && (isAnnounced || !sentenceGoesOn.test(after));
    const isStressed = inCapitals || before.endsWith('**');
    return { verdict: side.toLowerCase() === 'on' ? 'on_track' : 'off_track', start, end, isStressed, standsAlone };
  });
}

/** Drops what closes the verdict's own markup and what labels the guidance, and leaves the guidance's own markup. */
function tidied(text: string): string {
  const rest = text
    .replace(/<\/?(?:verdict|guidance|b|strong)>/gi, '')
    .replace(/^[*_`"'\])}.:,;!]*(?:[ \p{So}\p{Mn}*|]*(?:[\p{Pd}:] |\r?\n(?:```\r?\n)?))?/u, '')
    .replace(/^ *(?:true|yes)(?:\r?\n|$)/i, '')
    .replace(/^[\s#*]*guidance\**(?::\**|\r?\n)/i, '')
    .trim();
  return /[\p{L}\p{N}]/u.test(rest) ? rest : '';
}
