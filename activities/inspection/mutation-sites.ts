import type { SgNode } from '@ast-grep/napi';
import { type Fault, metaVariable, type Rank } from '../../core/checks/mutation.ts';
import type { Language } from '../../core/matching/file-types.ts';
import { applyEdits, type Edit, type Site } from '../../core/mutation/edits.ts';
import { spread } from '../../core/mutation/spread.ts';
import { builtInFaults, type Seeded } from './built-in-faults.ts';
import { errorLineOf, lineOf, matcherOf, treeOf } from './syntax-tree.ts';

export interface SiteOptions {
  language: Language;
  faults: Fault[] | undefined;
  near?: Rank['near'] | undefined;
  /** Whether a type checker may read the code. */
  isTyped: boolean;
  most: number;
}

/** Places for faults, in an order that spreads any number of them over the file, or with `near`, the nearest first. */
export function mutationSites(source: string, options: SiteOptions): Site[] | { problem: string } {
  const { language, faults, near, most } = options;
  const root = treeOf(source, language);
  const errorLine = errorLineOf(root);
  if (errorLine !== null) return { problem: `is not valid ${language} at line ${errorLine}` };

  const seeded = faults?.flatMap((fault) => seed(fault, root, source, language)) ?? builtInFaults(root, language);
  const changes = seeded
    .map(({ node, text }) => ({ node, fault: { start: node.range().start.index, end: node.range().end.index, text } }))
    .filter(({ node, fault }) => fault.text !== node.text())
    .sort((a, b) => a.fault.start - b.fault.start);
  const ordered = near ? byDistance(changes, root.findAll(matcherOf(near, language))) : spread(changes);
  return ordered.slice(0, most).map(({ node, ...site }) => ({
    line: lineOf(node),
    original: node.text().slice(0, 200),
    ...site,
    disguise: disguiseOf(node, options),
  }));
}

function byDistance<Change extends { fault: Edit }>(
  changes: Change[],
  anchors: SgNode[],
): (Change & { distance: number })[] {
  const ranges = anchors.map((anchor) => anchor.range());
  const distanceOf = (fault: Edit): number =>
    ranges.reduce(
      (least, { start, end }) => Math.min(least, Math.max(0, start.index - fault.end, fault.start - end.index)),
      Number.MAX_SAFE_INTEGER,
    );
  return changes
    .map((change) => ({ ...change, distance: distanceOf(change.fault) }))
    .sort((a, b) => a.distance - b.distance);
}

export function parsesWith(source: string, edit: Edit, language: Language): boolean {
  return errorLineOf(treeOf(applyEdits(source, [edit]), language)) === null;
}

function seed(fault: Fault, root: SgNode, source: string, language: Language): Seeded[] {
  return root.findAll(matcherOf(fault, language)).map((node) => ({
    node,
    text: fault.to.replace(metaVariable, (variable, name: string) => {
      if (!variable.startsWith('$$$')) return node.getMatch(name)?.text() ?? '';
      const nodes = node.getMultipleMatches(name);
      return source.slice(nodes[0]?.range().start.index ?? 0, nodes.at(-1)?.range().end.index ?? 0);
    }),
  }));
}

/**
 * Something between each two tokens upsets a test that searches or hashes the text, and a wrapping one that hashes the
 * tree or the bytecode. A type checker would lose what a condition tells it in anything but parentheses.
 */
function disguiseOf(node: SgNode, { language, isTyped }: SiteOptions): Edit[] {
  const kind = String(node.kind());
  const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
  const parts = node.isLeaf() || /string|template|regex|jsx|literal/.test(kind) ? [node] : node.children();
  const gaps = parts.map((part) => insert(part.range().end.index, language === 'python' ? '  ' : ' /**/ '));

  const { start, end } = node.range();
  const isValue = /^(binary_|unary_|boolean_op|comparison_op|not_op|true$|false$)/.test(kind);
  // With no semicolon before it, a bracket would continue the line above.
  const startsStatement = node
    .ancestors()
    .some((outer) => outer.is('expression_statement') && outer.range().start.index === start.index);
  if (!isValue || startsStatement) return gaps;
  const [open, close] = isTyped ? ['(', ')'] : language === 'python' ? ['(', ',)[0]'] : ['[', '][0]'];
  return [insert(start.index, open), ...gaps, insert(end.index, close)];
}
