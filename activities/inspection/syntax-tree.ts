import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import kotlin from '@ast-grep/lang-kotlin';
import python from '@ast-grep/lang-python';
import { Lang, type NapiConfig, parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { messageOf } from '../../core/errors.ts';
import type { Language } from '../../core/matching/file-types.ts';
import type { Pattern } from '../../core/matching/pattern.ts';

registerDynamicLanguage({ go, java, kotlin, python });

const grammars: Record<Language, string> = {
  javascript: Lang.JavaScript,
  typescript: Lang.TypeScript,
  tsx: Lang.Tsx,
  python: 'python',
  java: 'java',
  kotlin: 'kotlin',
  go: 'go',
};

export function treeOf(source: string, language: Language): SgNode {
  return parse(grammars[language], source).root();
}

/** The line of the first syntax error, or null. The parser goes on past one, and makes up any token that it lacks. */
export function errorLineOf(root: SgNode): number | null {
  const error = root.findAll({ rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } }).find((node) => {
    const isEmptyString = node.parent()?.is('raw_string_literal');
    return node.is('ERROR') || (node.id() !== root.id() && !isEmptyString);
  });
  return error ? lineOf(error) : null;
}

export function lineOf(node: SgNode): number {
  return node.range().start.line + 1;
}

export function matcherOf({ code = '', rule }: Pattern, language: Language): NapiConfig {
  if (rule) return { rule };
  // Outside a function, Go reads `fmt.Println($A)` as a conversion to a type, which would never be found.
  const isGoCall = language === 'go' && /^[\w$.]+\(.*\)$/s.test(code);
  return { rule: { pattern: isGoCall ? { context: `func _() { ${code} }`, selector: 'call_expression' } : code } };
}

/** Why a syntax pattern could never be found in a language, or null. */
export function problemOfPattern(pattern: Pattern, language: Language): string | null {
  try {
    treeOf('', language).find(matcherOf(pattern, language));
  } catch (error) {
    return messageOf(error).split('|->').at(-1)?.replace(/\s+/g, ' ').replaceAll('µ', '$').trim() ?? '';
  }
  if (pattern.code === undefined) return null;
  // ast-grep takes a pattern with a syntax error, and then finds nothing.
  const examples = ['_', ''].map((many) => pattern.code?.replace(/\$\$\$\w*/g, many).replaceAll('$', '_'));
  const parses = examples.some((code) => ['\n', ';'].some((end) => errorLineOf(treeOf(code + end, language)) === null));
  return parses ? null : 'it is not a whole expression, statement or declaration';
}
