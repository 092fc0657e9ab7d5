import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';

const marker = /^<!--\s*proctor:(begin|end)(\s.*?)?-->$/;
const fence = /^(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)$/;

/** `begin` and `end` count lines from 0, and are those of the markers. */
interface Span {
  name: string;
  begin: number;
  end: number;
}

export interface Target {
  file: string;
  /** Without it, the block is the one that has `fallback` for its name, or else the one that has none. */
  block?: string;
  fallback: string;
}

/**
 * Puts `content` between a pair of markers in a Markdown document, and changes no other byte.
 * A block that differs only as a formatter pads it is up to date, and then the same text is returned.
 */
export function updateBlock(document: string, content: string, target: Target): string {
  const lines = document.split(/(?<=\n)/);
  for (const { begin, end } of choose(spansOf(lines, target.file), target).reverse()) {
    if (unpadded(lines.slice(begin + 1, end).join('')) === unpadded(content)) continue;
    const newline = lines[begin]?.endsWith('\r\n') ? '\r\n' : '\n';
    lines.splice(begin + 1, end - begin - 1, `\n${content.trim()}\n\n`.replaceAll('\n', newline));
  }
  return lines.join('');
}

/** A marker has a line to itself. One in a code block is an example. */
function spansOf(lines: readonly string[], file: string): Span[] {
  const spans: Span[] = [];
  let open: Omit<Span, 'end'> | undefined;
  let openFence: string | undefined;
  for (const [at, line] of lines.entries()) {
    const [, ticks, rest] = fence.exec(line.trim()) ?? [];
    if (openFence) {
      if (ticks?.startsWith(openFence) && !rest) openFence = undefined;
      continue;
    }
    openFence = ticks;
    const [, kind, name = ''] = (/^( {4}|\t)/.test(line) ? null : marker.exec(line.trim())) ?? [];
    if (kind === 'begin' && open) break;
    if (kind === 'begin') open = { name: name.trim(), begin: at };
    if (kind !== 'end') continue;
    if (!open) throw new InputError(`${file}, line ${at + 1}: this block has no start; add ${beginning()} above it`);
    spans.push({ ...open, end: at });
    open = undefined;
  }
  if (open) throw new InputError(`${file}, line ${open.begin + 1}: this block is not closed; add ${ending} below it`);
  return spans;
}

function choose(spans: readonly Span[], { file, block, fallback }: Target): Span[] {
  const called = (name: string): Span[] => spans.filter((span) => span.name === name);
  const named = called(block ?? fallback);
  if (named.length > 0) return named;
  const nameless = block === undefined ? called('') : [];
  if (nameless.length === 1) return nameless;
  if (nameless.length > 1) {
    const places = nameless.map(({ begin }) => begin + 1).join(', ');
    throw new InputError(`${file}, lines ${places}: several blocks have no name; write one as ${beginning(fallback)}`);
  }
  const add = `add the lines ${beginning(spans.length > 0 ? (block ?? fallback) : block)} and ${ending} where the report belongs`;
  const others = spans.flatMap(({ name }) => (name ? quote(name) : []));
  const pick = others.length > 0 ? `, or give --block with one of ${others.join(', ')}` : '';
  throw new InputError(`${file} has no block for this report; ${add}${pick}`);
}

const beginning = (name?: string): string => `<!-- proctor:begin ${name ? `${name} ` : ''}-->`;
const ending = '<!-- proctor:end -->';

function unpadded(markdown: string): string {
  return markdown
    .replace(/^\|[ :|-]+$/gm, (rule) => rule.replace(/-+/g, '-'))
    .replace(/\s+/g, ' ')
    .trim();
}
