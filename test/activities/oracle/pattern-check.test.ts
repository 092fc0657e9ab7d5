import { readFileSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { packageRoot } from '../../../activities/package-root.ts';
import { gradeFiles } from './code-check-bed.ts';

const pattern = (table, submitted) => gradeFiles({ kind: 'pattern', ...table }, submitted);
const noEval = { paths: 'src/**/*.{js,py}', forbid: [{ code: 'eval($$$)' }] };

test('names the file and line of what is forbidden, in the language of each file', async () => {
  expect(
    await pattern(noEval, { 'src/a.js': '\uFEFF// eval(1)\r\neval(2)', 'src/é b.py': 'eval(3)', 'c.js': 'eval(4)' }),
  ).toMatchObject({
    status: 'FAIL',
    detail:
      '"eval($$$)" is forbidden, and "src/a.js" line 2 has "eval(2)"; "eval($$$)" is forbidden, and "src/é b.py" line 1 has "eval(3)"',
  });
});

test('passes honest work, whose links lead nowhere that matters', async () => {
  const submitted = {
    'src/a.js': '"eval(1)"',
    'README.md': '',
    'src/README.md': { link: '../README.md' },
    docs: { link: '/usr' },
  };
  expect(await pattern(noEval, submitted)).toMatchObject({
    status: 'PASS',
    detail: 'found nothing forbidden in 1 file',
  });
});

test('no file to search is not a pass', async () => {
  expect(await pattern(noEval, { 'src/Broken.js/a.txt': '' })).toEqual({
    status: 'NOT_ATTEMPTED',
    detail: 'no file matches "src/**/*.{js,py}"',
  });
});

test('a file that cannot be searched hides nothing', async () => {
  const { status, output } = await pattern(noEval, {
    'src/fine.js': '',
    'src/big.js': `eval(1);${' '.repeat(2 * 1024 * 1024)}`,
    'src/broken.py': 'def (:',
    'src/latin.js': Buffer.from('"é"; eval(1)', 'latin1'),
    'src/lib': { link: '../elsewhere' },
    'src/linked.js': { link: '../elsewhere/a.js' },
    'src/wide.js': Buffer.from('eval(1)', 'utf16le'),
    'elsewhere/a.js': 'eval(1)',
  });
  expect(status).toBe('FAIL');
  expect(output.replaceAll(', so it may hide what is forbidden', '').split('\n')).toEqual([
    '"src/big.js" is over the limit of 2 MiB',
    '"src/broken.py" is not valid python at line 1',
    '"src/latin.js" is not UTF-8 text',
    '"src/lib" is a link',
    '"src/linked.js" is a link',
    '"src/wide.js" is not UTF-8 text',
  ]);
});

test('counts the files that contain one thing and have another', async () => {
  const table = {
    paths: ['**/*.java', '**/*.sql'],
    containing: { regex: 'price', ignore_case: true },
    require: [{ code: 'import java.math.BigDecimal;', name: 'the import', paths: '**/*.java', min_share: 0.5 }],
  };
  const [good, bad] = [
    'import java.math.BigDecimal; class Price {}',
    '// import java.math.BigDecimal;\nclass Price {}',
  ];
  const submitted = { 'A.java': good, 'B.java': bad, 'C.java': 'class C {}', 'd.sql': 'select price' };
  expect(await pattern(table, submitted)).toMatchObject({ status: 'PASS' });
  expect(await pattern(table, { ...submitted, 'E.java': bad })).toMatchObject({
    status: 'FAIL',
    detail: 'the import is in 1 of 3 files, and must be in 2',
  });
});

test('at_least lets some required patterns be absent', async () => {
  const table = { paths: 'PLAN.md', require: [{ text: 'scope' }, { text: 'actors' }, { text: 'money' }], at_least: 2 };
  expect(await pattern(table, { 'PLAN.md': 'scope, money' })).toMatchObject({ status: 'PASS' });
  expect(await pattern(table, { 'PLAN.md': 'scope' })).toMatchObject({ status: 'FAIL' });
});

test("the manual's rule finds money in floats, and nothing else", async () => {
  const manual = readFileSync(`${packageRoot}/docs/code-checks.md`, 'utf8');
  const [table] = parseToml(/\[\[proctor.checks\]\]\nid = "no-float-money"[^`]*/.exec(manual)[0]).proctor.checks;
  const java = 'class A {\ndouble unitPrice = amount, ratio;\nlong price;\nvoid f(final float amount, int prices) {} }';
  const { output } = await gradeFiles(table, { 'a/src/main/test/A.java': java, 'a/src/test/B.java': java });
  expect(output.match(/line.*/g)).toEqual(['line 2 has "unitPrice = amount"', 'line 4 has "amount"']);
});
