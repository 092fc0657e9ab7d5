import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readInstruction, recipeFrom, requireWritable } from '../../../cli/from-commit/options.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));
const recipe = (options) => recipeFrom({ test: 'npm test', out: 'tasks', repeats: 3, ...options });

function saved(content) {
  writeFileSync(join(scratch, 'file.md'), content);
  return join(scratch, 'file.md');
}

test("names a host variable, and never writes this shell's value of it", () => {
  expect(recipe({ setup: 'npm ci', setupEnv: ['PATH', 'A=b=c', 'B='] }).setupEnv).toEqual({
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how task.toml names a host variable
    PATH: '${PATH}',
    A: 'b=c',
    B: '',
  });
});

test.each([
  ['--test', { test: ' ' }],
  ['--repeats', { repeats: 0 }],
  ['--repeats', { repeats: 1.5 }],
  ['--timeout', { timeout: 0 }],
  ['--test-files', { testFiles: ['../tests'] }],
  ['--report', { report: 'a/../b.xml' }],
  ['--setup-env', { setup: 'true', setupEnv: ['a b'] }],
  ['--setup', { setupEnv: ['A'] }],
])('refuses a bad %s by name', (flag, options) => {
  expect(() => recipe(options)).toThrow(flag);
});

test('reads an instruction as Windows saves it, and refuses an empty one', async () => {
  expect(await readInstruction(saved('\ufeffFix é.\r\nNow.\r\n\r\n'))).toBe('Fix é.\nNow.');
  await expect(readInstruction(saved('\r\n'))).rejects.toThrow('is empty');
  await expect(readInstruction(join(scratch, 'absent.md'))).rejects.toThrow('cannot be read');
});

test('refuses an output folder below a file', async () => {
  await expect(requireWritable(join(scratch, 'new/tasks'))).resolves.toBeUndefined();
  await expect(requireWritable(join(saved('x'), 'tasks'))).rejects.toThrow('is not a folder');
});
