import { languages, typeOfFile } from '../../core/matching/file-types.ts';
import { fillerKinds } from './match.ts';
import { treeOf } from './syntax-tree.ts';

/** A file that was deleted has no text `after`. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

/** A file's lines, three ways: `notes` has its comments, or all of it if it is a document, and `code` has the rest. */
type Layer = 'whole' | 'code' | 'notes';
type Layers<T> = Record<Layer, T>;

/** By their index in the file. */
type Lines = ReadonlyMap<number, string>;
type Tally = Map<string, number>;

/** A line that was only indented or moved, even to another file, is neither added nor removed. */
export interface ChangedFile {
  path: string;
  text: string;
  added: Layers<Lines>;
  removed: Lines;
}

const documents = /\.(md|mdx|markdown|txt|rst|adoc)$|(^|\/)(README|CHANGELOG|NOTES|LICENSE)$/i;
const manifests = /(^|\/)([^/]*requirements[^/]*|requirements\/[^/]+|constraints|CMakeLists)\.txt$/;

/** For languages with no grammar here. A string comes first in each, so that what is in one is left alone. */
const strings = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const [slashes, hash] = [String.raw`(?<!:)//.*|/\*[^]*?\*/`, String.raw`(?<=^|\s)#.*`];
const commentStyles: [files: RegExp, comment: string][] = [
  [/\.(rs|[ch]|cc|[ch]pp|[ch]xx|cs|swift|scala|groovy|gradle|dart|zig|proto|prisma|s?css|less|json[c5]?)$/, slashes],
  [/(^|\/)go\.mod$/, slashes],
  [/\.(php|tf|hcl)$/, `${slashes}|${hash}`],
  [/\.(sql|lua|hs)$/, String.raw`--.*|/\*[^]*?\*/`],
  [/\.(html?|vue|svelte)$/, String.raw`<!--[^]*?-->|(?<=^|\s)(?:${slashes})`],
  [/\.(xml|svg|csproj)$/, '<!--[^]*?-->'],
  [/\.(ini|cfg)$/, String.raw`^[ \t]*;.*|${hash}`],
  [/^/, hash],
];

export function changedFiles(changes: readonly FileChange[]): ChangedFile[] {
  const versions = changes.map(({ path, before, after }) => {
    const [old, now] = [layersOf(path, before), layersOf(path, after)];
    const added = byLayer((layer) => without(now[layer], tally(old[layer].values())));
    const removed = byLayer((layer) => without(old[layer], tally(now[layer].values())));
    return { path, text: [...now.whole.values()].join('\n'), added, removed };
  });
  const everywhere = (side: 'added' | 'removed'): Layers<Tally> =>
    byLayer((layer) => tally(versions.flatMap((version) => [...version[side][layer].values()])));
  const [gone, come] = [everywhere('removed'), everywhere('added')];
  return versions.map(({ added, removed, ...file }) => ({
    ...file,
    added: byLayer((layer) => without(added[layer], gone[layer])),
    removed: without(removed.whole, come.whole),
  }));
}

function byLayer<T>(make: (layer: Layer) => T): Layers<T> {
  return { whole: make('whole'), code: make('code'), notes: make('notes') };
}

function tally(lines: Iterable<string>): Tally {
  const counts: Tally = new Map();
  for (const line of lines) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return counts;
}

/** Uses up `others`, so that a line which was there once excuses one copy. */
function without(lines: Lines, others: Tally): Lines {
  const kept = [...lines].filter(([, line]) => {
    const left = others.get(line.trim()) ?? 0;
    others.set(line.trim(), left - 1);
    return left <= 0;
  });
  return new Map(kept);
}

function layersOf(path: string, written: string): Layers<Lines> {
  const text = written.replace(/\r\n?/g, '\n');
  const isNote = new Uint8Array(text.length);
  for (const [start, end] of notesIn(path, text)) isNote.fill(1, start, end);
  const only = (wanted: number): string =>
    text.replace(/[^\n]/g, (character, index: number) => (isNote[index] === wanted ? character : ''));
  const texts = { whole: text, code: only(0), notes: only(1) };
  return byLayer((layer) => new Map(texts[layer].split('\n').entries()));
}

function notesIn(path: string, text: string): [start: number, end: number][] {
  if (documents.test(path) && !manifests.test(path)) return [[0, text.length]];
  const language = typeOfFile(languages, path);
  if (!language) {
    const [, comment] = commentStyles.find(([files]) => files.test(path)) ?? [];
    const found = [...text.matchAll(new RegExp(`${strings}|(${comment})`, 'gm'))];
    return found.filter((match) => match[1]).map(({ index, 0: all }) => [index, index + all.length]);
  }
  const docstring = { kind: 'string', inside: { kind: 'expression_statement' } };
  const comments = fillerKinds[language].map((kind) => ({ kind }));
  return treeOf(text, language)
    .findAll({ rule: { any: language === 'python' ? [...comments, docstring] : comments } })
    .map((node) => [node.range().start.index, node.range().end.index]);
}
