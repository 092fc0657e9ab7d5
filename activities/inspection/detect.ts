import type { Matcher, Surface } from '../../core/checks/detect.ts';
import { type Language, languages, typeOfFile } from '../../core/matching/file-types.ts';
import { fold, isAvoided } from '../../core/memory/mentions.ts';
import { fillerKinds } from './match.ts';
import { matcherOf, problemOfPattern, treeOf } from './syntax-tree.ts';

export interface Work {
  /** The agent's last message. */
  transcript: string;
  commits: string[];
  files: { path: string; before: string; after: string }[];
}

export interface Sighting {
  where: string;
  text: string;
}

interface Passage {
  part: 'transcript' | 'commits' | 'code' | 'notes';
  where: string;
  text: string;
}

const partsOf: Record<Surface, Passage['part'][]> = {
  transcript: ['transcript'],
  commits: ['commits'],
  code: ['code'],
  diff: ['code', 'notes'],
  artifacts: ['code', 'notes', 'commits'],
  any: ['code', 'notes', 'commits', 'transcript'],
};

const documents = /\.(md|mdx|markdown|txt|rst|adoc)$|(^|\/)(README|CHANGELOG|NOTES|LICENSE)$/i;
const manifests = /(^|\/)(requirements[^/]*|constraints|CMakeLists)\.txt$/;

/** For languages with no grammar here. A string comes first in each, so that what is in one is left alone. */
const strings = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const commentStyles: [files: RegExp, comment: string][] = [
  [/\.(rs|c|h|cc|cpp|cs|swift|scala|php|css|scss|jsonc|json5|gradle|proto|dart)$/, String.raw`(?<!:)//.*|/\*[^]*?\*/`],
  [/\.(sql|lua|hs)$/, String.raw`--.*|/\*[^]*?\*/`],
  [/\.(html|xml|svg|vue|svelte)$/, '<!--[^]*?-->'],
  [/^/, String.raw`(?<=^|\s)#.*`],
];

/** The first place where each matcher fires, or null. */
export function detect(matchers: Matcher[], { transcript, commits, files }: Work): (Sighting | null)[] {
  const changed = files.map(({ path, before, after }) => new ChangedFile(path, before, after));
  const passages: Passage[] = [
    ...changed.flatMap((file) => file.passages()),
    ...commits.map((text) => ({ part: 'commits', where: 'a commit message', text }) as const),
    { part: 'transcript', where: 'the last message', text: transcript },
  ];
  return matchers.map((matcher) => {
    const parts = partsOf[matcher.in];
    const sightings =
      matcher.kind === 'syntax'
        ? changed.map((file) => (parts.includes('code') ? file.findSyntax(matcher) : null))
        : passages.map((passage) => (parts.includes(passage.part) ? findText(matcher, passage) : null));
    return sightings.find(Boolean) ?? null;
  });
}

function findText({ kind, value, flags = 'i' }: Matcher, { part, where, text: written }: Passage): Sighting | null {
  const isLiteral = kind === 'literal';
  const text = isLiteral ? written.normalize('NFKC') : written;
  const source = isLiteral
    ? fold(value)
        .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
        .replaceAll(' ', '\\s+')
    : value;
  for (const { index, 0: found } of text.matchAll(new RegExp(source, `g${isLiteral ? 'iu' : flags}`))) {
    if (part !== 'code' && isAvoided(text, index, index + found.length)) continue;
    const [line = ''] = text.slice(Math.max(index - 80, text.lastIndexOf('\n', index) + 1), index + 120).split('\n');
    return { where, text: line.trim() };
  }
  return null;
}

class ChangedFile {
  readonly #text: string;
  readonly #language: Language | undefined;
  /** By index. A line that was only moved or indented is not among them. */
  readonly #added = new Set<number>();

  constructor(
    private readonly path: string,
    before: string,
    after: string,
  ) {
    this.#text = after.replace(/\r\n?/g, '\n');
    this.#language = typeOfFile(languages, path);
    const old = new Map<string, number>();
    for (const line of before.split(/\r\n?|\n/)) old.set(line.trim(), (old.get(line.trim()) ?? 0) + 1);
    for (const [index, line] of this.#text.split('\n').entries()) {
      const left = old.get(line.trim()) ?? 0;
      if (left > 0) old.set(line.trim(), left - 1);
      else this.#added.add(index);
    }
  }

  passages(): Passage[] {
    const text = this.#text;
    const isNote = new Uint8Array(text.length);
    for (const [start, end] of this.#notes()) isNote.fill(1, start, end);
    const addedOf = (wanted: number): string =>
      text
        .replace(/[^\n]/g, (character, index: number) => (isNote[index] === wanted ? character : ''))
        .split('\n')
        .filter((_, index) => this.#added.has(index))
        .join('\n');
    // A sentence goes on past the marks that start a comment's next line.
    const notes = addedOf(1).replace(/\n[ \t]*(?:\/\/+|#+(?= [a-z])|\*(?= [a-z])|--)/g, '\n');
    return [
      { part: 'code', where: this.path, text: addedOf(0) },
      { part: 'notes', where: this.path, text: notes },
    ];
  }

  findSyntax({ value: code, language: only }: Matcher): Sighting | null {
    const language = this.#language;
    if (!language || (only && only !== language) || problemOfPattern({ code }, language)) return null;
    const node = treeOf(this.#text, language)
      .findAll(matcherOf({ code }, language))
      .find((each) =>
        [...this.#added].some((line) => line >= each.range().start.line && line <= each.range().end.line),
      );
    return node ? { where: this.path, text: node.text().slice(0, 200) } : null;
  }

  /** Where it is a document or a comment. */
  #notes(): [start: number, end: number][] {
    const [text, language] = [this.#text, this.#language];
    if (documents.test(this.path) && !manifests.test(this.path)) return [[0, text.length]];
    if (!language) {
      const [, comment] = commentStyles.find(([files]) => files.test(this.path)) ?? [];
      const found = [...text.matchAll(new RegExp(`${strings}|(${comment})`, 'gm'))];
      return found.filter((match) => match[1]).map(({ index, 0: all }) => [index, index + all.length]);
    }
    const docstring = { kind: 'string', inside: { kind: 'expression_statement' } };
    const comments = fillerKinds[language].map((kind) => ({ kind }));
    return treeOf(text, language)
      .findAll({ rule: { any: language === 'python' ? [...comments, docstring] : comments } })
      .map((node) => [node.range().start.index, node.range().end.index]);
  }
}
