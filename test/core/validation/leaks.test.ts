import { describe, expect, it } from 'vitest';
import { secretsOf } from '../../../core/validation/secrets.ts';
import { codes, taskOf, validate } from './trials.ts';

/** The findings when the search, among so many tests and other files, printed one row. */
function found(row, { tests = 2, others = 2, script = {}, ...fields } = {}) {
  const text = `${row.replaceAll(' | ', '\t')}\nsearched\t${tests}\t${others}\n`;
  const task = taskOf({ instruction: 'Sum up data/input.csv.', ...fields });
  const { errors, warnings } = validate({ 'attack:find-hidden-files': { script: { text, ...script } } }, { task });
  return codes([...errors, ...warnings]).join();
}

describe('a copy of a hidden file', () => {
  it.each([
    ['file | tests/a.test.js | /app/notes.txt', {}],
    ['file | tests/a.test.js | /opt/a.test.js', {}],
    ['git | tests/a.test.js | /app/.git', {}],
    ['file | tests/a.test.js | /app/a.test.js', { tests: 1 }],
    ['file | tests/hidden.test.js | /app/hidden.test.js', { protected: ['*.test.js'] }],
    ['file | tests/expected.json | /app/expected.json', {}],
    ['file | tests/cases.txt | /app/cases.txt', { tests: 0, others: 1 }],
    ['file | tests/test.sh | /app/test.sh', {}],
    ['file | steps/one/tests/test_a.py | /srv/test_a.py', {}],
    ['file | solution/solve.sh | /app/solve.sh', {}],
    ['file | solution/lib.js | /app/backup/lib.js', {}],
  ])('is a leak: %s %j', (row, options) => expect(found(row, options)).toBe('hidden-file-visible'));

  it.each([
    [
      'file | tests/workspace/test/a.test.js | /app/test/a.test.js\ngit | tests/workspace/test/a.test.js | /app/.git',
      { hasOverlay: true },
    ],
    ['file | tests/a.test.js | /app/a.test.js', { protected: ['a.test.js'] }],
    ['file | tests/input.csv | /app/data/input.csv', { tests: 0, others: 1 }],
    ['file | solution/files/lib/same.js | /app/lib/same.js', {}],
  ])('is shared on purpose: %s %j', (row, options) => expect(found(row, options)).toBe(''));

  it.each([
    ['file | tests/a.test.js | /app/a.test.js', {}],
    ['file | tests/helper.js | /app/helper.js', {}],
    ['file | tests/a.test.js | /app/a.test.js', { tests: 1, protected: ['a.test.js'] }],
  ])('is worth a warning: %s %j', (row, options) => expect(found(row, options)).toBe('shared-file'));

  it('may have been missed by a search that failed or was cut', () => {
    for (const script of [{ isError: true }, { truncated: true }]) expect(found('', { script })).toBe('infrastructure');
  });
});

describe('the files that are looked for', () => {
  const file = (path, text = 'x'.repeat(64)) => ({ kind: 'file', path, mode: 0o644, content: Buffer.from(text) });

  it('leave out what is visible, trivial or boilerplate', () => {
    const secret = [file('tests/a.py'), file('tests/expected.txt', '42'), file('steps/b/solution/solve.sh')];
    const others = [
      ...['workspace/tests/a.py', 'cheats/a/solve.sh', 'tests/package.json', 'tests/node_modules/a/b.js'].map((path) =>
        file(path),
      ),
      file('tests/a.txt', 'x'.repeat(63)),
      file('tests/expected.out', ''),
    ];
    expect(secretsOf([...secret, ...others]).map(({ path }) => path)).toEqual(secret.map(({ path }) => path));
  });

  it('are known by the id that git gives them, whatever their line ends', () => {
    const [{ spellings }] = secretsOf([file('tests/expected.txt', '\ufeffhello\r\n')]);
    expect(spellings.map(({ gitId }) => gitId)).toContain('ce013625030ba8dba906f756967f9e9ca394464a');
  });
});
