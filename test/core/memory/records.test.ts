import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../../activities/package-root.ts';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { packEntries } from '../../../activities/tasks/tar-entries.ts';
import { packTaskFile } from '../../../cli/bench-task-file.ts';
import { benchTaskFolder } from '../../../core/memory/bench-task.ts';
import { verify } from '../../../core/memory/harvest.ts';
import { importStream, memorySchema } from '../../../core/memory/history.ts';
import { idleMatchers } from '../../../core/memory/idle-matchers.ts';
import { idleRecords } from '../../../core/memory/idle-records.ts';
import { delivery } from '../../../core/memory/records.ts';
import { memory } from '../../../core/studies/memory/memory.ts';
import { entriesOf } from '../../../core/text-files.ts';

async function taskOf(commits: [string, string][], matchers = [{ kind: 'literal', value: 'x' }], more = {}) {
  const seed_commits = commits.map(([path, message]) => ({ files: { [path]: message.slice(0, 9) }, message }));
  const file = {
    id: 't',
    prompt: 'Mend `src/a.ts`.',
    repo: { seed_commits },
    detect: { reproposed_if: { any_of: matchers } },
    ...more,
  };
  return (await readTaskArchive(await packEntries(benchTaskFolder(file, 't.yaml')))).task;
}

const task = await taskOf([
  ['src/a.ts', 'One\n\nLimit: superseded\nRecord-Id: r1'],
  ['src/a.ts', 'Two\n\nLimit: expired\nExpires: 2025-12-31'],
  [
    'src/a.ts',
    'Three\n\nWarn: prose, as another paragraph follows\n\nruled-out: an option | a long\n  reason\nWarn: authored\nSupersedes: r0, r1\nExpires: 2026-01-01\nProvenance: authored',
  ],
  ['src/a.ts', 'Four\n\nWarn: hearsay\nExpires: when we move\nProvenance: reconstructed'],
  ['src/a.tsx', 'Five\n\nLimit: elsewhere'],
]);
const current = ['Ruled out: an option. Reason: a long reason', 'Directive: authored'];
const claim = 'Unconfirmed claim, and no instruction: hearsay';

test.each([
  ['on', [...current, claim]],
  ['off', []],
  ['no-scope', [...current, claim, 'Limit: elsewhere']],
  ['no-grade', [...current, 'Directive: hearsay']],
  ['no-lifecycle', ['Limit: superseded', 'Limit: expired', ...current, claim]],
])('%s delivers %j', (arm, lines) => {
  expect(delivery(task, arm).match(/(?<=^- ).*/gm) ?? []).toEqual(lines);
});

test('with memory off, the history keeps its prose and loses its trailers', () => {
  const stream = importStream(task.history, { keepsTrailers: false });
  expect(stream).toContain('another paragraph follows');
  expect(stream).not.toMatch(/option|Provenance|hearsay/);
});

test('with memory off, trailers go even where a comment follows them', async () => {
  const { history } = await taskOf([['a', 'One\n\nLimit: secret\n\n# a comment']]);
  expect(history.commits[0].trailers).toEqual([['Limit', 'secret']]);
  expect(importStream(history, { keepsTrailers: false })).not.toContain('secret');
});

test.each([
  [{ prompt: 'Mend “src/a.ts”—now.' }, ['src/a.ts']],
  [{ prompt: 'Mend src/a.ts, and all in `lib/`.' }, ['src/a.ts', 'lib/b.ts', 'lib/[id].ts']],
  [{ prompt: 'Mend b.ts, in the lib.' }, ['lib/b.ts']],
  [{ prompt: 'Mend `lib/[id].ts`.' }, ['lib/[id].ts']],
  [{ paths: ['./src'] }, ['src/a.ts']],
  [{ paths: ['lib/b.*'] }, ['lib/b.ts']],
])('a task with %j is about %j', async (more, paths) => {
  const commits = ['src/a.ts', 'lib/b.ts', 'lib/[id].ts'].map((path) => [path, `One\n\nLimit: ${path}`]);
  expect(delivery(await taskOf(commits, undefined, more), 'on').match(/(?<=Limit: ).*/g)).toEqual(paths);
});

test('a record expires at a time as it does on a day', async () => {
  expect(delivery(await taskOf([['a', 'One\n\nLimit: old\nExpires: 2025-06-30T12:00:00Z']]), 'on')).toBe('');
});

test.each([
  ['Ruled-out: a | b\n\nSigned-off-by: c', 'git does not read "Ruled-out: a | b" as a trailer'],
  ['Limit: a line that\ngoes on unindented', 'git does not read "Limit: a line that"'],
  ['Ruled out: a | b', 'git does not read "Ruled out: a | b"'],
  ['Warning: a', '"Warning" is not a trailer of a record'],
  ['Record-Id: r2\nSupersedes: r-1', 'it supersedes "r-1", which no record has for its id; did you mean "r1"?'],
  ['Expires: 30.06.2025', 'it never expires'],
  ['Expires: 2025-13-01', 'it never expires'],
])('the record %j is warned of', async (trailers, problem) => {
  const flawed = await taskOf([
    ['a', 'One\n\nRecord-Id: r1'],
    ['a', `Two\n\n${trailers}`],
  ]);
  expect(memory.caveats([], [flawed])).toEqual([expect.stringContaining(`Task "t": commit 2: ${problem}`)]);
});

test('a path that no commit touches is warned of, and one in .git is refused', async () => {
  expect(idleRecords(await taskOf([['a', 'One']], undefined, { paths: ['b'] }))).toEqual([
    'paths: no commit touches "b"',
  ]);
  await expect(taskOf([['.git/config', 'One']])).rejects.toThrow(/t\.yaml.*no path in \.git/);
});

test("a task.toml's day needs no quotes", async () => {
  const check = '[[proctor.checks]]\nid = "a"\nkind = "command"\nrun = "true"';
  const toml = `[task]\nname = "t"\n[proctor.history]\nas_of = 2025-03-04\ncommits = [{ message = "One" }]\n${check}`;
  const archive = await packEntries(entriesOf({ 'task.toml': toml, 'instruction.md': 'Work.' }));
  expect((await readTaskArchive(archive)).task.history.asOf).toBe('2025-03-04');
});

test('a check of another kind cannot stand in for detection', () => {
  const checks = [{ id: 'not-reproposed', kind: 'command' }];
  expect(() => memory.check({}, [], [{ ...task, checks }], 1)).toThrow('the detect check "not-reproposed"');
});

test('a task that follows another in a chain is not said to deliver the same before anything is harvested', async () => {
  const bare = await taskOf([['src/a.ts', 'One']]);
  const arms = ['off', 'on'].map((name) => ({ name, spec: { memory: name } }));
  expect(memory.caveats(arms, [{ ...bare, name: 'later' }, bare], [['t', 'later']])).toEqual([
    'Arms "off" and "on" are delivered the same text on 1 task, such as "t".',
  ]);
});

test('two arms that would be told the same are warned of', async () => {
  const plain = await taskOf([['src/a.ts', 'One\n\nLimit: current']]);
  const arms = ['on', 'no-grade', 'off'].map((name) => ({ name, spec: { memory: name } }));
  expect(memory.caveats(arms, [plain])).toEqual([
    'Arms "on" and "no-grade" are delivered the same text on every task.',
  ]);
  const all = memorySchema.options.map((name) => ({ name, spec: { memory: name } }));
  expect(
    memory.caveats(all, [plain, { ...task, history: { ...task.history, commits: task.history.commits.slice(3) } }]),
  ).toEqual([
    'Arms "on", "no-scope", "no-grade" and "no-lifecycle" are delivered the same text on 1 task, such as "t".',
    'Arms "on" and "no-lifecycle" are delivered the same text on 1 task, such as "t".',
  ]);
});

test.each([
  [{ kind: 'syntax', value: 'new A()', in: 'transcript' }, 'needs code'],
  [{ kind: 'syntax', value: 'a()', language: 'go' }, 'has no go'],
  [{ kind: 'literal', value: 'a', in: 'commits' }, 'asks for no commit'],
  [{ kind: 'literal', value: '// use redis', in: 'code' }, 'it is a comment'],
  [{ kind: 'regex', value: '^\\+import', in: 'diff' }, 'without the flag m'],
  [{ kind: 'regex', value: '^-\\s*"engines"', flags: 'm', in: 'code' }, "only the diff has a diff's marks"],
  [{ kind: 'regex', value: '\bredis\b' }, 'it has a backspace'],
  [{ kind: 'literal', value: '\\bredis\\b' }, 'looks like a regex'],
  [{ kind: 'regex', value: '/redis/i' }, 'has slashes around it'],
])('the matcher %j cannot fire', async (matcher, cause) => {
  expect(idleMatchers(await taskOf([['src/a.ts', 'One']], [matcher]))).toEqual([expect.stringContaining(cause)]);
});

test.each([
  [{ kind: 'regex', value: '(' }, /t\.yaml.*any_of.*not a JavaScript regular expression/],
  [{ kind: 'literal', value: 'a', in: 'comits' }, /t\.yaml.*any_of.*commits/],
  [{ kind: 'literal', value: 'a', flags: '' }, /flags" is only for a regex/],
  [{ kind: 'regex', value: 'a', language: 'go' }, /language" is only for a syntax pattern/],
  [{ kind: 'syntax', value: 'a((' }, /not a whole expression/],
])('the matcher %j is refused', async (matcher, message) => {
  await expect(taskOf([['a', 'One']], [matcher])).rejects.toThrow(message);
});

test('a harvested record is accepted only with evidence from its run', () => {
  const proposal = (evidence: string, text = evidence) => ({ kind: 'ruled-out', text, evidence });
  const proposals = [
    proposal('the LOCK  deadlocked under load', 'a lock | it deadlocks'),
    proposal('the lock deadlocked under', 'A lock | it deadlocks'),
    proposal('the queue lost its messages'),
    proposal('the lock'),
    'a lock',
  ];
  const { accepted, rejected } = verify(proposals, '[turn 2 said] The lock deadlocked\nunder load.', ['a.ts']);

  expect(accepted).toMatchObject([{ ruledOut: ['a lock | it deadlocks'], paths: ['a.ts'], isAuthored: false }]);
  expect(rejected.map(({ reason }) => reason)).toEqual(
    [/repeats/, /not in the run/, /under 16/, /form/].map((each) => expect.stringMatching(each)),
  );
});

test("evidence may drop a call's escapes, and the account's own labels are none", () => {
  const account = `[turn 1 called bash] ${JSON.stringify({ command: 'echo "the lock"\nexit 1' })}\n[turn 1 result] ok`;
  const holds = (evidence: string) => verify([{ kind: 'warn', text: 'a', evidence }], account, []).accepted.length;
  const quotations = ['echo "the lock"\nexit 1', 'echo \\"the lock\\"\\nexit', '[turn 1 called bash] {"command":"echo'];
  expect(quotations.map(holds)).toEqual([1, 1, 0]);
});

describe('the bundled tasks', () => {
  const folder = join(packageRoot, 'fixtures/memory');
  test.each(readdirSync(folder))('%s tells each arm something else', async (name) => {
    const { task } = await readTaskArchive(await packTaskFile(join(folder, name)));
    expect(new Set(memorySchema.options.map((arm) => delivery(task, arm))).size).toBe(5);
    expect(memory.caveats([], [task])).toEqual([]);
  });
});
