import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { vetChecks } from '../../../activities/inspection/vet-checks.ts';
import { packageRoot } from '../../../activities/package-root.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { checkOf } from '../oracle/code-check-bed.ts';

const pattern = { kind: 'pattern', paths: 'src/*.py' };
const mutation = { kind: 'mutation', paths: 'src/*.py', run: 'pytest' };
const files = (requirement) => ({ kind: 'files', require: [{ path: 'a.json', ...requirement }] });

test.each([
  [{ kind: 'files' }, 'it has nothing to check; add "require" or "forbid"'],
  [files({ min_size: 1 }), '"require[0]" has an unknown key "min_size"; did you mean'],
  [files({ path: '../a' }), '"require[0].path[0]" must be relative to the working directory'],
  [
    files({ path: 'conf/*', keys: ['a'] }),
    '"require[0].format" is missing, and the extension in "path" does not tell it',
  ],
  [files({ values: { a: new Date(0) } }), '"require[0].values" must hold only what JSON can; write a date as text'],
  [
    files({ schema: { requird: ['a'] } }),
    '"require[0].schema" is not a JSON Schema: strict mode: unknown keyword: "requird"',
  ],
  [files({ path: 'dist/a.json' }), '"dist/a.json" is covered by "proctor.ignore", so it is never in the submission'],
  [pattern, 'it has nothing to check'],
  [{ kind: 'pattern', forbid: [{ text: 'a' }] }, '"paths" is missing'],
  [{ ...pattern, forbid: ['eval'] }, '"forbid[0]" must be an object, not text'],
  [
    { ...pattern, forbid: [{ text: 'a', code: 'a' }] },
    '"forbid[0]" must have just one of "text", "regex", "code", "rule"',
  ],
  [{ ...pattern, forbid: [{ regex: '(' }] }, '"forbid[0].regex" is not a JavaScript regular expression'],
  [
    { ...pattern, forbid: [{ code: 'a', ignore_case: true }] },
    '"forbid[0].ignore_case" is only for "text" and "regex"',
  ],
  [{ ...pattern, require: [{ text: 'a' }], at_least: 2 }, '"at_least" is 2, but "require" lists only 1'],
  [
    { ...pattern, paths: 'src/**', forbid: [{ code: 'a' }] },
    '"language" is missing, and the extensions in "paths" do not tell it',
  ],
  [
    { ...pattern, forbid: [{ rule: { kind: 'call', inside: { kind: 'block', stop_by: 'end' } } }] },
    '"forbid[0].rule.inside" has an unknown key "stop_by"; did you mean "stopBy"?',
  ],
  [
    { ...pattern, forbid: [{ rule: { kind: 'call_expression' } }] },
    '"forbid[0]" is not a pattern of python: Kind `call_expression` is invalid',
  ],
  [{ ...pattern, forbid: [{ rule: {} }] }, '"forbid[0]" is not a pattern of python'],
  [
    { ...pattern, forbid: [{ code: 'eval($$$' }] },
    '"forbid[0]" is not a pattern of python: it is not a whole expression',
  ],
  [{ ...mutation, paths: 'src/*.java' }, '"build" is missing, so a mutant that does not compile would count as caught'],
  [{ ...mutation, threshold: 80 }, '"threshold" must be at most 1'],
  [{ ...mutation, faults: [{ code: '$A + $B', to: '$A - $C' }] }, '"faults[0].to" has $C, which the pattern lacks'],
])('refuses %j', async (table, message) => {
  const upload = async () => vetChecks({ checks: [checkOf(table)], ignore: ['dist'] }, 'task.toml', () => '');
  await expect(upload()).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`task.toml: check "it": ${message}`),
  });
});

test("takes the manual's examples", async () => {
  const examples = [...readFileSync(`${packageRoot}/docs/code-checks.md`, 'utf8').matchAll(/```toml\n(.*?)```/gs)];
  const task = parseTaskFile(examples.map(([, toml]) => toml).join('\n'), 'task.toml');
  expect(task.checks.map(({ kind }) => kind)).toEqual(['files', 'pattern', 'pattern', 'mutation', 'planning']);
  await vetChecks(task, 'task.toml', () => '');
});
