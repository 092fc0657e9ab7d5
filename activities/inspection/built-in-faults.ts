import type { SgNode } from '@ast-grep/napi';
import type { Language } from '../../core/matching/file-types.ts';

/** A node, and the faulty code to put in its place. */
export interface Seeded {
  node: SgNode;
  text: string;
}

const swaps = new Map(
  Object.entries({
    '+': ['-'],
    '-': ['+'],
    '*': ['/'],
    '/': ['*'],
    '//': ['*'],
    '%': ['*'],
    '+=': ['-='],
    '-=': ['+='],
    '*=': ['/='],
    '/=': ['*='],
    '++': ['--'],
    '--': ['++'],
    '<': ['<=', '>='],
    '<=': ['<', '>'],
    '>': ['>=', '<='],
    '>=': ['>', '<'],
    '==': ['!='],
    '!=': ['=='],
    '===': ['!=='],
    '!==': ['==='],
    '&&': ['||'],
    '||': ['&&'],
    and: ['or'],
    or: ['and'],
    is: ['is not'],
    'is not': ['is'],
    'not in': ['in'],
  }),
);

const withOperator =
  /^(binary_|boolean_op|comparison_op|(augmented_)?assignment|update_expression|(inc|dec)_statement|(additive|multiplicative|comparison|equality|(con|dis)junction|postfix)_expression)/;
const withPrefix = /^(unary_|not_operator|prefix_expression)/;
/** Types, `case` patterns and f-strings, in which a fault would not run or its disguise would not parse. */
const inert = /^(literal_type|case_pattern|interpolation|type|annotation|ambient_declaration)$/;

export function builtInFaults(root: SgNode, language: Language): Seeded[] {
  const seeded: Seeded[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (inert.test(String(node.kind())) || isMainGuard(node)) continue;
    const children = node.children();
    seeded.push(...faultsAt(node, children, language));
    for (const child of children) if (child.isNamed()) pending.push(child);
  }
  return seeded;
}

function faultsAt(node: SgNode, children: SgNode[], language: Language): Seeded[] {
  const kind = String(node.kind());
  const replacing = (part: SgNode, text: string): Seeded => ({ node, text: node.commitEdits([part.replace(text)]) });
  const [first] = children;

  if (/^(true|false|boolean_literal)$/.test(kind)) {
    const [yes, no] = language === 'python' ? ['True', 'False'] : ['true', 'false'];
    return [{ node, text: node.text() === yes ? no : yes }];
  }
  if (withPrefix.test(kind))
    return first && ['-', '!', 'not'].includes(String(first.kind())) ? [replacing(first, ' ')] : [];
  if (withOperator.test(kind)) {
    const hasText = children.some((child) => /string/.test(String(child.kind())));
    return children.flatMap((child) => {
      const operator = child.isNamed() ? '' : String(child.kind());
      if (hasText && /^[+%*]/.test(operator)) return [];
      const others = operator === 'in' && language === 'python' ? ['not in'] : (swaps.get(operator) ?? []);
      return others.map((other) => replacing(child, other));
    });
  }
  const condition = /^(if_statement|elif_clause|ternary_expression)$/.test(kind) ? node.field('condition') : null;
  const test = condition?.is('parenthesized_expression') ? condition.namedChildren().at(-1) : condition;
  if (!test || [withOperator, withPrefix, /^(true|false|comment)$/].some((kinds) => kinds.test(String(test.kind()))))
    return [];
  return [{ node: test, text: `${language === 'python' ? 'not ' : '!'}(${test.text()})` }];
}

/** Tests import a Python module, and so never run what it does as a script. */
function isMainGuard(node: SgNode): boolean {
  return node.is('if_statement') && /^__name__\s*==\s*.__main__.$/.test(node.field('condition')?.text() ?? '');
}
