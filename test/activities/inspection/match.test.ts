import { expect, test } from 'vitest';
import { match } from '../../../activities/inspection/match.ts';
import { problemOfPattern } from '../../../activities/inspection/syntax-tree.ts';

const find = (source, pattern, language?) => match(source, [pattern], language)[0];
const linesOf = (source, pattern, language?) => find(source, pattern, language).matches.map(({ line }) => line);

test.each([
  ['javascript', 'eval($$$)', '// eval(1)\nconst s = "eval(2)" + `eval(3)`;\neval /* c */ (\n4);'],
  ['typescript', '$A as any', '// a as any\nconst s: string = "b as any";\nf(c as any);'],
  ['tsx', 'useState($$$)', 'const a = <p>useState(1)</p>;\n/* useState(2) */\nconst [b] = useState(3);'],
  ['python', 'eval($$$)', '# eval(1)\n"""eval(2)"""\neval \\\n (3)'],
  [
    'java',
    'System.exit($A)',
    '// System.exit(1);\nclass A { String s = "System.exit(2)";\nvoid f() { System./**/exit(3); } }',
  ],
  ['go', 'os.Exit($A)', 'package a // os.Exit(1)\nvar s, e = "os.Exit(2)", ``\nfunc f() { os.Exit(3) }'],
])('finds %s code, and not a comment or a string', (language, code, source) => {
  expect(problemOfPattern({ code }, language)).toBeNull();
  expect(linesOf(source, { code }, language)).toEqual([3]);
  expect(linesOf(source.replaceAll('\n', '\r\n'), { code }, language)).toEqual([3]);
});

test('finds text literally, and a regular expression by line', () => {
  expect(linesOf('axb\r\nA.B\r\na.b', { text: 'a.b' })).toEqual([3]);
  expect(linesOf('axb\r\nA.B\r\na.b', { text: 'a.b', ignoreCase: true })).toEqual([2, 3]);
  expect(linesOf('axb\r\nA.B\r\na.b', { regex: '^a.b$' })).toEqual([1, 3]);
});

test('counts every match, and keeps the first ten', () => {
  expect(find('x\n'.repeat(50), { text: 'x' })).toMatchObject({ count: 50, matches: { length: 10 } });
});

test('a rule sees comments only if it names their kind', () => {
  const source = 'function f() { /* TODO */ }';
  expect(find(source, { rule: { kind: 'function_declaration', regex: 'TODO' } }, 'javascript').count).toBe(0);
  expect(find(source, { rule: { kind: 'comment', regex: 'TODO' } }, 'javascript').count).toBe(1);
});

test.each([
  ['python', 'eval($A)', '# a comment\reval("1")'],
  ['java', 'exit($A)', 'class A { void f() { // \\u000a exit(1);\n} }'],
  ['java', 'exit($A)', 'class A { String s = "\\\\u0022"; void f() { \\uu0065xit(1); } }'],
])('reads %s as its compiler does: %s in %j', (language, code, source) => {
  expect(find(source, { code }, language).count).toBe(1);
});

test.each([
  ['javascript', 'a;\neval(1) ]]', 'is not valid javascript at line 2'],
  ['javascript', 'function f() { eval(1);', 'is not valid javascript at line 1'],
  ['javascript', '\\u0065val(1)', 'spells a name with escapes or look-alike letters at line 1'],
  ['python', '\nｅｖａｌ("1")', 'spells a name with escapes or look-alike letters at line 2'],
  ['python', '#!/usr/bin/python\n# coding: utf-7\n#+AAo-eval("1")', 'declares the encoding utf-7'],
  [undefined, 'eval(1)', 'is in no known language'],
])('gives no answer for %s that it may misread: %j', (language, source, problem) => {
  expect(find(source, { code: 'eval($A)' }, language)).toEqual({ problem });
});

test.each([
  ['python', ''],
  ['python', '# -*- coding: utf-8 -*-\ncafé = "ｅ\\n"'],
  ['javascript', '#!/usr/bin/env node\nconst größe = /\\d/, s = "\\u0065";'],
])('reads honest %s: %j', (language, source) => {
  expect(find(source, { code: 'eval($A)' }, language)).toEqual({ count: 0, matches: [] });
});

test.each([
  ['java', 'class $A { $$$ }'],
  ['java', '$A.subtract($B)'],
  ['java', 'import java.math.BigDecimal;'],
  ['python', 'def $F($$$ARGS): $$$'],
  ['javascript', 'f($$$, 1)'],
])('takes the %s pattern %s', (language, code) => {
  expect(problemOfPattern({ code }, language)).toBeNull();
});
