import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { define } from '../../cli/commands/analyze.ts';
import { runCommand } from '../support/run-command.ts';

const folder = mkdtempSync(join(tmpdir(), 'proctor-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function analyze(file: string, ...flags: string[]) {
  const fields = ['--task-field', 'task', '--arm-field', 'arm', '--metric', 'hit'];
  return runCommand(define, ['analyze', file, ...fields, ...flags]);
}

/** Runs of ten tasks with these counts of hits, and one more that crashed. */
function results(on: number[], off: number[]) {
  const rows = (arm: string, [hits, runs]: number[]) =>
    Array.from({ length: runs }, (_, run) => `t${run % 10};${arm};${run < hits ? 'TRUE' : 'FALSE'};done`);
  return save('runs.csv', ['task;arm;hit;end', ...rows('on', on), ...rows('off', off), 't9;off;TRUE;crash'].join('\n'));
}

// The counts and figures are those published by github.com/MongLong0214/commitlore.
test.each([
  [[5, 30], [7, 30], '-6.7 points -26.6 to +13.8 0.7480'],
  [[0, 30], [5, 30], '-16.7 points -33.6 to -2.0 0.0522'],
  [[4, 40], [8, 39], '-10.5 points -26.7 to +5.8 0.2247'],
  [[35, 56], [41, 56], '-10.7 points -27.1 to +6.5 0.3117'],
])('%j against %j prints %s', async (on, off, figures) => {
  const { stdout } = await analyze(results(on, off), '--baseline', 'off', '--exclude', 'end=crash');
  expect(stdout.replace(/ +/g, ' ')).toContain(`Pooled runs (Newcombe, Fisher) ${figures}`);
  expect(stdout).toContain(` ${off.join('/')} (`);
});

test('the flags reach the analysis, and a failed gate exits 1', async () => {
  const flags = '--format json --decide-by withinTasks --level 0.9 --fail-on lower'.split(' ');
  const { code, stdout } = await analyze(results([30, 30], [0, 30]), ...flags);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    level: 0.9,
    comparisons: [{ baseline: 'on', decidedBy: 'withinTasks', verdict: 'lower' }],
    gate: { passed: false },
  });
});

test('--check fails until --write has brought the document up to date, and again when the results change', async () => {
  const [head, tail] = ['\ufeff# Runs\r\n<!-- proctor:begin -->\r\n', '<!-- proctor:end -->\r\nMine.'];
  const page = save('page.md', head + tail);
  const file = results([5, 30], [7, 30]);
  expect(await analyze(file, '--check', page)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('with --write'),
  });
  expect(readFileSync(page, 'utf8')).toBe(head + tail);

  expect((await analyze(file, '--write', page)).code).toBe(0);
  const { stdout } = await analyze(file, '--format', 'markdown');
  expect(readFileSync(page, 'utf8')).toBe(head + `\n${stdout}\n`.replaceAll('\n', '\r\n') + tail);
  expect((await analyze(file, '--check', page)).code).toBe(0);
  expect((await analyze(file, '--check', page, '--fail-on', 'not-proven')).code).toBe(1);
  expect((await analyze(results([6, 30], [7, 30]), '--check', page)).code).toBe(1);
});

test.each([
  ['--exclude crash', 'such as status=error'],
  ['--range 1..0', 'such as 0..100'],
  ['--block a', '--block needs --check'],
  ['--check a.md --write a.md', 'cannot be used with'],
  ['--write a.md --format csv', 'leave out --format csv'],
  ['--check absent.md', 'absent.md cannot be read'],
])('%s is refused', async (flags, message) => {
  await expect(analyze(results([1, 2], [1, 2]), ...flags.split(' '))).rejects.toThrow(message);
});

test('a file in another encoding is refused, and not read as other names', async () => {
  const file = save('latin.csv', Buffer.from('task,arm,hit\ncafé,on,1', 'latin1'));
  await expect(analyze(file)).rejects.toThrow('is not text in UTF-8; save it as CSV');
});
