import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mutationSites, parsesWith } from '../../../activities/inspection/mutation-sites.ts';
import { applyEdits, disguised } from '../../../core/mutation/edits.ts';

const sitesOf = (source, language, options = {}) =>
  mutationSites(source, { language, isTyped: false, most: 500, ...options });
const faultsOf = (...args) =>
  sitesOf(...args)
    .map(({ fault }) => fault.text.trim())
    .sort();

test.each([
  [
    'javascript',
    '"é😀 a + b"; /* c - d */ if (x) n += a < b; f("s" + t, !y, true);',
    ['!(x)', 'a <= b', 'a >= b', 'false', 'n -= a < b', 'y'],
  ],
  ['typescript', 'type A = true | -1; const f = (a: Array<number>) => a[0] * 2;', ['a[0] / 2']],
  ['tsx', 'const a = <p>{b && c} d + e</p>;', ['b || c']],
  [
    'python',
    'x = a not in b or not c\nif d is None: y = f"{e + 1}"\nif __name__ == "__main__": go(True)\n',
    ['a in b', 'a not in b and not c', 'c', 'd is not None'],
  ],
  ['java', 'class A { List<B> c; int f(int i) { i++; return -i % 2; } }', ['-i * 2', 'i', 'i--']],
  [
    'kotlin',
    'fun f(i: List<Int>) {\n  n -= 2 * -k\n  g("a" + b, true || !c)\n}\n',
    ['2 / -k', 'c', 'false', 'k', 'n += 2 * -k', 'true && !c'],
  ],
  ['go', 'package a\nfunc f(p *int) bool { *p -= 1; return *p != 0 }', ['*p += 1', '*p == 0']],
])('seeds faults into the code of %s, and nowhere else', (language, source, faults) => {
  expect(faultsOf(source, language)).toEqual(faults);
  const sites = sitesOf(source, language, { isTyped: language !== 'python' });
  for (const { fault } of sites) expect(parsesWith(source, fault, language)).toBe(true);
  expect(sitesOf(disguised(source, sites), language)).not.toHaveProperty('problem');
});

test("a task's own faults replace the built-in ones", () => {
  const faults = [
    { code: '$A.subtract($$$B)', to: '$A.add($$$B)' },
    { rule: { pattern: '$A.negate()', regex: 'qty' }, to: '$A' },
  ];
  const source = 'class A { void f() { g(a.subtract(b, c), qty.negate(), d.negate(), 1 + 2); } }';
  expect(faultsOf(source, 'java', { faults })).toEqual(['a.add(b, c)', 'qty']);
});

test('a fault that breaks the syntax is told apart', () => {
  const [{ fault }] = sitesOf('f(a)', 'javascript', { faults: [{ code: 'f($A)', to: 'f($A' }] });
  expect(parsesWith('f(a)', fault, 'javascript')).toBe(false);
});

test('a few sites are spread over the whole file', () => {
  const lines = sitesOf('f(a + b);\n'.repeat(100), 'javascript', { most: 3 }).map(({ line }) => line);
  expect(lines).toEqual([51, 26, 76]);
});

const expressions = (operators, prefixes, leaves) =>
  fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 4, depthSize: 'max' },
      fc.constantFrom(...leaves),
      fc.tuple(tie('any'), fc.constantFrom(...operators), tie('any')).map((parts) => parts.join('')),
      fc.tuple(fc.constantFrom(...prefixes), tie('any')).map(([prefix, inner]) => `(${prefix}(${inner}))`),
    ),
  })).any;

test('JavaScript in disguise reads differently and does the same, with or without semicolons', () => {
  const expression = expressions(
    ['+', ' - ', '*', '/', '<', '===', '&&', '||'],
    ['-', '!'],
    ['n', '2', 'true', '(n++)', '(n+=2)'],
  );
  fc.assert(
    fc.property(expression, fc.boolean(), (code, isTyped) => {
      const source = `let n = 3\nn > 0 && n++\nfunction f() { if (n) return ${code} }\nString([f(), n])`;
      const rewritten = disguised(source, sitesOf(source, 'javascript', { isTyped }));
      expect(rewritten).not.toContain('n > 0');
      expect(runInNewContext(rewritten)).toBe(runInNewContext(source));
    }),
    { seed: 1 },
  );
});

test('Python in disguise has another tree and does the same', () => {
  const expression = expressions(['+', '-', '*', '<', '==', ' and ', ' or '], ['-', 'not '], ['n', '2', 'True']);
  const lines = fc.sample(expression, { seed: 1, numRuns: 60 }).map((code) => `n += 1\nif n: print(${code})\n`);
  const source = `n = 0\n${lines.join('')}`;
  const rewritten = disguised(source, sitesOf(source, 'python'));
  const python = (input, ...args) => execFileSync('python3', args, { input, encoding: 'utf8' });
  expect(python(rewritten)).toBe(python(source));
  expect(python(rewritten, '-m', 'ast')).not.toBe(python(source, '-m', 'ast'));
});

test('a fault lands on its own characters after text beyond ASCII', () => {
  const source = 'f("é😀",\r\n  ü + "😀".length)';
  const [{ fault, line }] = sitesOf(source, 'javascript');
  expect([applyEdits(source, [fault]), line]).toEqual(['f("é😀",\r\n  ü - "😀".length)', 2]);
});
