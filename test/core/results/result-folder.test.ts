import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conclusionOf } from '../../../core/conclusion.ts';
import { countResultFiles } from '../../../core/results/files.ts';
import { movedDefinitionOf } from '../../../core/results/format.ts';
import { readResult } from '../../../core/results/read-result.ts';
import { mask, secretsOf, unmaskableOf } from '../../../core/results/secrets.ts';
import { verifyRun } from '../../../core/results/verify-run.ts';
import { writeResult } from '../../../core/results/write-result.ts';
import { recordFor } from '../../../core/score.ts';
import { finish, TestRun, taskWith } from '../../support/test-run.ts';

const check = { id: '../NUL', weight: 2, needs: [] };

function endedRun(text = 'ok') {
  const run = new TestRun({ budget: { turns: 9 } }, { checks: [check], budget: { turns: 9, seconds: 60 } });
  const input = JSON.parse(`{"command": ${JSON.stringify(text)}, "__proto__": {"a": 1}}`);
  run.wave().turn('main', [{ name: 'bash', input }], { output: text });
  run.turn('main', [finish]).append({ type: 'check', check: recordFor(check, 'FAIL', text), output: text });
  run.append(conclusionOf(run.task, run.status, run.events));
  const experiment = { id: 'exp-1', arm: '__proto__', repeat: 1 };
  const definition = { ...movedDefinitionOf(run.definition), id: 'run-1', experiment };
  return { task: run.task, moved: JSON.parse(JSON.stringify({ definition, log: run.log })) };
}

/** Exports a run that `forge` has changed, and imports it after `edit` has changed the files. */
function move({ forge = (_run) => {}, edit = {}, text = 'ok' } = {}) {
  const { task, moved } = endedRun(text);
  forge(moved);
  const files = writeResult(moved, task, []);
  const { definition, log } = readResult((file) => (edit[file] ?? String)(String(Buffer.from(files.get(file)))));
  verifyRun({ definition, log }, task);
  return { files, sent: moved, received: { definition, log } };
}

test('any text comes back as it was, and no file has a character that a terminal obeys', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom(...'\0\r\n\x1b\x9b\u202e\ud800\\'),
  );
  const property = fc.property(fc.string({ unit }), (text) => {
    const { files, sent, received } = move({ text });
    expect(JSON.stringify(received)).toBe(JSON.stringify(sent));
    expect([...files.values()].join('')).not.toMatch(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("markup stays text in the summary, a check's id chooses no path, and the salt stays behind", () => {
  const { files } = move({ text: '<img src=x> | [a](b)\n# c' });
  expect(files.get('README.md')).toContain('| FAIL | 0 of 2 | &lt;img src=x&gt; \\| \\[a\\](b) \\# c |');
  expect(files.has('checks/01-_NUL.txt')).toBe(true);
  expect(files.get('definition.json')).not.toContain('salt');
});

test('indentation, the order of keys, line endings and blank lines do not count', () => {
  const reversed = (text) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()));
  const edit = { 'definition.json': reversed, 'events.jsonl': (text) => text.replaceAll('\n', '\r\n\r') };
  const { sent, received } = move({ edit });
  expect(received).toEqual(sent);
});

const last = ({ log }, type) => log.findLast(({ event }) => event.type === type).event;

test.each([
  ['score does not follow from its checks', (run) => Object.assign(last(run, 'ended').score, { percent: 100 })],
  ['score does not follow from its checks', (run) => Object.assign(last(run, 'ended').checks[0], { earned: 2 })],
  ['points that the task does not give', (run) => Object.assign(last(run, 'check').check, { weight: 1 })],
  ['points that the task does not give', (run) => Object.assign(last(run, 'check').check, { earned: 3 })],
  ['"setup" and "key" do not follow', (run) => Object.assign(run.definition.spec.budget, { turns: 90 })],
  ['not the task that the run had', (run) => Object.assign(run.definition.task, { digest: 'other' })],
  ['"id" must match', (run) => Object.assign(run.definition, { id: '../run-1' })],
  ['"experiment.arm" must have no NUL', (run) => Object.assign(run.definition.experiment, { arm: '\0' })],
  ['line 2: this is event 3, not 2', (run) => run.log.splice(1, 1)],
  ['an earlier event has this stepKey', (run) => Object.assign(run.log[1], { key: run.log[0].key })],
  ["stops before the run's end", (run) => run.log.pop()],
])('right checksums do not save a run of which it is said: %s', (message, forge) => {
  expect(() => move({ forge })).toThrow(message);
});

test.each([
  ['run.json', (text) => text.replace('"percent": 0', '"percent": 100'), 'run.json does not match its checksum'],
  ['events.jsonl', (text) => text.replace('"ok"', '"fine"'), 'events.jsonl does not match its checksum'],
  [
    'events.jsonl',
    (text) => text.replace('"turn":1', '"turn":"1"'),
    'line 3: "turn" must be a number, not text; the folder was edited',
  ],
  ['definition.json', (text) => text.slice(0, 50), 'definition.json is not JSON'],
  ['manifest.json', () => '{"format": "proctor-result", "version": 2}', 'reads up to 1; upgrade Proctor'],
])('an edit of %s is named', (file, change, message) => {
  expect(() => move({ edit: { [file]: change } })).toThrow(message);
});

test("keys and the task's own host variables are masked, in values and in names, and short ones are not", () => {
  const task = taskWith({ solutionEnv: { TOKEN: `\${TOKEN}` } });
  const host = new Map(Object.entries({ TOKEN: 'first-line\nsecond-line', OTHER: 'unrelated' }));
  const secrets = secretsOf(task, host, [
    { name: 'cloud', value: 'sk-12345678' },
    { name: 'local', value: 'none' },
  ]);
  const { masked } = mask({ 'sk-12345678': ['a second-line', 'unrelated', 'none', 1] }, secrets);
  expect(masked).toEqual({ '***': ['a ***', 'unrelated', 'none', 1] });
});

test("a key that is one of the log's own words cannot be masked", () => {
  const secret = { name: 'local', value: 'finished' };
  expect(mask(unmaskableOf(endedRun().moved.log), [secret]).found).toEqual([secret]);
});

test('a folder is refused at the file that takes it past a limit', () => {
  const count = countResultFiles();
  count('start.pack', 2 ** 30);
  expect(() => count('diff.patch', 1)).toThrow('the result folder is over the limit of 1024 MiB');
  expect(() => countResultFiles()('events.jsonl', 2 ** 28 + 1)).toThrow('events.jsonl is over the limit of 256 MiB');
});
