import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { define } from '../../cli/commands/claims.ts';
import { runCommand } from '../support/run-command.ts';

/** A copy of the bundled example. */
function example() {
  const folder = mkdtempSync(join(tmpdir(), 'proctor-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(packageRoot, 'fixtures/claims'), folder, { recursive: true });
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  return {
    read,
    change: (name: string, from: string | RegExp, to: string) =>
      writeFileSync(join(folder, name), read(name).replace(from, to)),
    claims: ([verb, ...rest]: string[], options = {}) =>
      runCommand(define, ['claims', verb, join(folder, 'parity.yaml'), ...rest], options),
  };
}

test('a claim is published once approved, and taken off the page when the data changes', async () => {
  const { claims, change, read } = example();
  const published = () => read('parity.html').match(/(?<=id="claim-)[\w-]+/g);

  expect((await claims(['approve', 'same-approach'])).stdout).toMatch(/same-approach +approved +80.0% +yes/);
  expect((await claims(['render'])).code).toBe(0);
  expect(published()).toEqual(['teacher-solves-all', 'student-falls-short', 'same-approach']);

  change('parity-report.json', /"linesEdited": \d+/, '"linesEdited": 0');
  const { code, stdout, stderr } = await claims(['render'], { json: true });
  expect([code, JSON.parse(stdout).claims[2].lapse, published()]).toEqual([1, 'data', null]);
  expect(stderr).toContain('same-approach is not published: the data has changed since it was approved.');
  expect((await claims(['check'])).code).toBe(1);
});

test('one claim that is not borne out keeps all from being approved', async () => {
  const { claims, read } = example();
  const before = read('parity.yaml');
  const { code, stdout } = await claims(['approve', 'same-approach', 'student-is-worse']);

  expect([code, read('parity.yaml')]).toEqual([1, before]);
  expect(stdout).toMatch(/student-is-worse: its figure is -1 to 0\.04\d+, which is not below 0\./);
});

test('without its report a claim cannot be checked, but can be rejected', async () => {
  const { claims, change, read } = example();
  change('parity-report.json', /.*/s, 'Verdict: higher');

  await expect(claims(['check'])).rejects.toThrow(/parity\.yaml: "reports\.parity": .*report\.json is not a report/);
  await claims(['reject', 'teacher-solves-all', '--note', 'Trivial.']);
  expect(read('parity.yaml')).toContain('{ equals: 1 }\n    status: rejected\n    note: "Trivial."\n\n');
});

test.each([
  [['submit', 'same-aproach'], 'has no claim "same-aproach"; did you mean "same-approach"?'],
  [['render', '--out', 'parity.yaml'], 'must end in .html'],
])('%j is refused', async (args, message) => {
  await expect(example().claims(args)).rejects.toThrow(message);
});
