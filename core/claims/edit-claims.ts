import { isMap, isNode, type Node, type Pair, type YAMLMap } from 'yaml';
import { InputError } from '../errors.ts';
import { hashOf } from '../fingerprint.ts';
import { quote } from '../parse.ts';
import { parseYaml } from '../yaml.ts';
import { type Claim, type ClaimsFile, parseClaimsFile, placeOf } from './claims-file.ts';

/** A key that is there but undefined is removed. */
export type Change = Partial<Pick<Claim, (typeof keys)[number]>>;
const keys = ['status', 'approval', 'note'] as const;

interface Splice {
  start: number;
  end: number;
  text: string;
}

/** The file's text with these keys of these claims set. Printing the document anew would move the user's layout. */
export function editClaims(text: string, file: ClaimsFile, changes: ReadonlyMap<string, Change>): string {
  let edited = text;
  for (const key of keys) {
    const document = parseYaml(edited);
    const splices = [...changes].flatMap(([id, change]) => {
      const claim = document.getIn(['claims', id]);
      if (!isMap(claim))
        throw new InputError(`${placeOf(file.path, 'claims', id)} is an alias; write it out to give it a status`);
      return key in change ? spliceFor(edited, claim, key, change[key]) : [];
    });
    for (const { start, end, text } of splices.sort((a, b) => b.start - a.start))
      edited = edited.slice(0, start) + text + edited.slice(end);
  }
  confirm(edited, file, changes);
  return edited;
}

/** Through an anchor, one claim's keys can be another's too. */
function confirm(edited: string, { path, claims }: ClaimsFile, changes: ReadonlyMap<string, Change>): void {
  const after = parseClaimsFile(parseYaml(edited).toJS(), path).claims;
  const moved = claims.find((claim, at) => hashOf({ ...claim, ...changes.get(claim.id) }) !== hashOf(after[at]));
  if (moved)
    throw new InputError(
      `${path}: this would also change claim ${quote(moved.id)}, which shares keys through an anchor; give it its own`,
    );
}

function spliceFor(text: string, claim: YAMLMap, key: string, value: string | undefined): Splice[] {
  const at = claim.items.findIndex((pair) => String(pair.key) === key);
  const [pair, last] = [claim.items[at], claim.items.at(-1) as Pair];
  if (value === undefined) return pair ? [removal(text, claim, at)] : [];

  const isJson = text[startOf(last.key)] === '"';
  const written = isJson || key === 'note' ? JSON.stringify(value) : value;
  if (pair) return [{ start: startOf(pair.value), end: endOf(text, pair), text: written }];

  const entry = `${isJson ? `"${key}"` : key}: ${written}`;
  const before = text.slice(lineStart(text, startOf(last.key)), startOf(last.key));
  const newLine = `${text.includes('\r\n') ? '\r\n' : '\n'}${before.replace(/\S/g, ' ')}`;
  const end = claim.flow ? endOf(text, last) : lineEnd(text, endOf(text, last));
  const separator = claim.flow ? `,${before.trim() ? ' ' : newLine}` : newLine;
  return [{ start: end, end, text: separator + entry }];
}

function removal(text: string, { items, flow }: YAMLMap, at: number): Splice {
  const [previous, pair, next] = [items[at - 1], items[at] as Pair, items[at + 1]];
  const [start, end] = [startOf(pair.key), endOf(text, pair)];
  if (flow) {
    if (previous) return { start: endOf(text, previous), end, text: '' };
    return { start, end: next ? startOf(next.key) : end, text: '' };
  }
  const comment = text.slice(end, lineEnd(text, end)).trim();
  if (comment) return { start, end: lineEnd(text, end), text: comment };
  const breakBefore = lineStart(text, start) - (text[lineStart(text, start) - 2] === '\r' ? 2 : 1);
  return { start: breakBefore, end: lineEnd(text, end), text: '' };
}

const startOf = (node: unknown): number => (node as Node).range?.[0] ?? 0;
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const lineEnd = (text: string, at: number): number => at + text.slice(at).search(/\r?\n|$/);

/** A block's range takes in its last line break, and a nested map's the comments after it. */
function endOf(text: string, { key, value }: Pair): number {
  const inner = isMap(value) && !value.flow ? value.items.at(-1) : undefined;
  if (inner) return endOf(text, inner);
  return text.slice(0, (isNode(value) ? value : (key as Node)).range?.[1]).trimEnd().length;
}
