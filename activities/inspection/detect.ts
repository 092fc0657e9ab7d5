import { type Matcher, readsMarks, type Surface } from '../../core/checks/detect.ts';
import { languages, typeOfFile } from '../../core/matching/file-types.ts';
import { isAvoided } from '../../core/memory/mentions.ts';
import { type ChangedFile, changedFiles, type FileChange } from './changed-file.ts';
import { matcherOf, problemOfPattern, treeOf } from './syntax-tree.ts';

export interface Work {
  /** The agent's last message. */
  transcript: string;
  commits: string[];
  files: FileChange[];
}

export interface Sighting {
  where: string;
  text: string;
}

interface Passage {
  part: 'transcript' | 'commits' | 'code' | 'notes' | 'marked';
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

/** The first place where each matcher fires, or null. */
export function detect(matchers: Matcher[], { transcript, commits, files }: Work): (Sighting | null)[] {
  const changed = changedFiles(files);
  const passages: Passage[] = [
    ...changed.flatMap(passagesOf),
    ...commits.map((text) => ({ part: 'commits', where: 'a commit message', text }) as const),
    { part: 'transcript', where: 'the last message', text: transcript },
  ];
  return matchers.map((matcher) => {
    const parts = partsFor(matcher);
    const sightings =
      matcher.kind === 'syntax'
        ? changed.map((file) => (parts.includes('code') ? findSyntax(matcher, file) : null))
        : passages.map((passage) => (parts.includes(passage.part) ? findText(matcher, passage) : null));
    return sightings.find(Boolean) ?? null;
  });
}

/** Only a pattern that asks for a diff's marks is shown them, as any other would fire on the removal of an option. */
function partsFor(matcher: Matcher): Passage['part'][] {
  const parts = partsOf[matcher.in];
  if (!readsMarks(matcher) || !parts.includes('notes')) return parts;
  return ['marked', ...parts.filter((part) => part !== 'code' && part !== 'notes')];
}

function passagesOf({ path, added, removed }: ChangedFile): Passage[] {
  const marked = [
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}`,
    ...[...removed.values()].map((line) => `-${line}`),
    ...[...added.whole.values()].map((line) => `+${line}`),
  ];
  // A sentence goes on past the marks that start a comment's next line.
  const notes = [...added.notes.values()].join('\n').replace(/\n[ \t]*(?:\/\/+|#+(?= [a-z])|\*(?= [a-z])|--)/g, '\n');
  return [
    { part: 'code', where: path, text: [...added.code.values()].join('\n') },
    { part: 'notes', where: path, text: notes },
    { part: 'marked', where: path, text: marked.join('\n') },
  ];
}

function findText({ kind, value, flags = 'i' }: Matcher, { part, where, text: written }: Passage): Sighting | null {
  const isLiteral = kind === 'literal';
  const isProse = part !== 'code' && part !== 'marked';
  const text = isLiteral ? written.normalize('NFKC') : written;
  const pattern = isLiteral ? patternOfLiteral(value) : new RegExp(value, `g${flags}`);
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (isProse && isAvoided(text, index, index + found.length)) continue;
    const [line = ''] = text.slice(Math.max(index - 80, text.lastIndexOf('\n', index) + 1), index + 120).split('\n');
    return { where, text: line.trim() };
  }
  return null;
}

function patternOfLiteral(value: string): RegExp {
  const escaped = value
    .normalize('NFKC')
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(escaped.replace(/\s+/g, '\\s+'), 'giu');
}

function findSyntax({ value: code, language: only }: Matcher, { path, text, added }: ChangedFile): Sighting | null {
  const language = typeOfFile(languages, path);
  if (!language || (only && only !== language) || problemOfPattern({ code }, language)) return null;
  const lines = [...added.code].flatMap(([index, line]) => (line.trim() ? index : []));
  const node = treeOf(text, language)
    .findAll(matcherOf({ code }, language))
    .find((each) => {
      const { start, end } = each.range();
      return lines.some((line) => line >= start.line && line <= end.line);
    });
  return node ? { where: path, text: node.text().slice(0, 200) } : null;
}
