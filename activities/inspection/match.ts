import type { SgNode } from '@ast-grep/napi';
import { regexOf } from '../../core/checks/common.ts';
import type { Language } from '../../core/matching/file-types.ts';
import { type Found, isSyntax, type Pattern } from '../../core/matching/pattern.ts';
import { applyEdits } from '../../core/mutation/edits.ts';
import { errorLineOf, lineOf, matcherOf, treeOf } from './syntax-tree.ts';

const matchesKept = 10;
const charactersKept = 200;

/** What may stand between any two tokens, and would then keep a pattern from matching. */
export const fillerKinds: Record<Language, string[]> = {
  javascript: ['comment', 'html_comment'],
  typescript: ['comment', 'html_comment'],
  tsx: ['comment', 'html_comment'],
  python: ['comment', 'line_continuation'],
  java: ['line_comment', 'block_comment'],
  kotlin: ['line_comment', 'multiline_comment'],
  go: ['comment'],
};

/** `bare` has spaces in place of filler, so both have the offsets of `source`. */
type Trees = { source: string; whole: SgNode; bare: SgNode } | { problem: string };

/** Looks for each pattern in a text. A `problem` is the rest of a sentence about the text. */
export function match(saved: string, patterns: Pattern[], language?: Language): (Found | { problem: string })[] {
  const text = withPlainLineEnds(saved);
  let trees: Trees | undefined;
  return patterns.map((pattern) => {
    if (!isSyntax(pattern)) return findText(text, pattern);
    if (!language) return { problem: 'is in no known language' };
    trees ??= treesOf(text, language);
    if ('problem' in trees) return trees;
    const isAboutComments = /"kind":"\w*comment"/.test(JSON.stringify(pattern.rule ?? {}));
    const nodes = (isAboutComments ? trees.whole : trees.bare).findAll(matcherOf(pattern, language));
    const { source } = trees;
    const matches = nodes
      .slice(0, matchesKept)
      .map((node) => excerpt(source, node.range().start.index, node.range().end.index));
    return { count: nodes.length, matches };
  });
}

/** A lone CR ends a comment for Python and Java, though not for their grammars. */
function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

function findText(source: string, { text = '', regex, ignoreCase }: Pattern): Found {
  const plain = regexOf(regex ?? withPlainLineEnds(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const found: Found = { count: 0, matches: [] };
  for (const { index, 0: matched } of source.matchAll(new RegExp(plain, `${plain.flags}g${ignoreCase ? 'i' : ''}`))) {
    if (found.count++ < matchesKept) found.matches.push(excerpt(source, index, index + matched.length));
  }
  return found;
}

function excerpt(source: string, start: number, end: number): Found['matches'][number] {
  return {
    line: source.slice(0, start).split('\n').length,
    text: source.slice(start, Math.min(end, start + charactersKept)),
  };
}

/** A text has a tree only if its language would read it as the grammar does. */
function treesOf(text: string, language: Language): Trees {
  const encoding = language === 'python' && /^(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/.exec(text)?.[1];
  if (encoding && !/^(utf[-_]?8|(us-)?ascii$|latin[-_]?1$|iso-8859-1$)/i.test(encoding)) {
    return { problem: `declares the encoding ${encoding.slice(0, 40)}` };
  }

  const source = language === 'java' ? withoutUnicodeEscapes(text) : text;
  const whole = treeOf(source, language);
  const errorLine = errorLineOf(whole);
  if (errorLine !== null) return { problem: `is not valid ${language} at line ${errorLine}` };

  const respelt = whole
    .findAll({ rule: { regex: '^\\S*[^ -\\[\\]-~\\s]\\S*$' } })
    .find((node) => isRespelt(node, language));
  if (respelt) return { problem: `spells a name with escapes or look-alike letters at line ${lineOf(respelt)}` };

  const blanks = whole.findAll({ rule: { any: fillerKinds[language].map((kind) => ({ kind })) } }).map((node) => {
    const { start, end } = node.range();
    const blank = node.text().replace(node.is('line_continuation') ? /./gs : /[^\n]/g, ' ');
    return { start: start.index, end: end.index, text: blank };
  });
  return { source, whole, bare: blanks.length > 0 ? treeOf(applyEdits(source, blanks), language) : whole };
}

/** The compiler does this first of all, even in comments. Characters beyond ASCII cannot be part of a keyword. */
function withoutUnicodeEscapes(java: string): string {
  const toCharacter = (escaped: string, hex?: string): string =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : escaped;
  return withPlainLineEnds(java.replace(/\\\\|\\u+(00(?:0[ad]|[2-7][\da-f]))/gi, toCharacter));
}

/** To JavaScript `\u0065val` is `eval`, and to Python so is `ｅｖａｌ`. */
function isRespelt(node: SgNode, language: Language): boolean {
  if (!String(node.kind()).includes('identifier')) return false;
  const name = node.text();
  return language === 'python' ? name.normalize('NFKC') !== name : language !== 'java' && name.includes('\\');
}
