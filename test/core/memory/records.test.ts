import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packEntries } from '../../../activities/results/archive.ts';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { packTaskFile } from '../../../cli/task-file.ts';
import { benchTaskFolder } from '../../../core/memory/bench-task.ts';
import { verify } from '../../../core/memory/harvest.ts';
import { importStream, memorySchema } from '../../../core/memory/history.ts';
import { idleMatchers } from '../../../core/memory/idle-matchers.ts';
import { delivery } from '../../../core/memory/records.ts';
import { memory } from '../../../core/studies/memory/memory.ts';
import { packageRoot } from '../../../infra/package-root.ts';

async function taskOf(commits: [string, string][], matchers = [{ kind: 'literal', value: 'x' }]) {
  const seed_commits = commits.map(([path, message]) => ({ files: { [path]: message.slice(0, 9) }, message }));
  const file = {
    id: 't',
    prompt: 'Mend `src/a.ts`.',
    repo: { seed_commits },
    detect: { reproposed_if: { any_of: matchers } },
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

test('two arms that would be told the same are warned of', async () => {
  const plain = await taskOf([['src/a.ts', 'One\n\nLimit: current']]);
  const arms = ['on', 'no-grade', 'off'].map((name) => ({ name, spec: { memory: name } }));
  expect(memory.caveats(arms, [plain])).toEqual([
    'Arms "on" and "no-grade" are delivered the same text on every task.',
  ]);
});

test.each([
  [{ kind: 'syntax', value: 'new A()', in: 'transcript' }, 'needs code'],
  [{ kind: 'syntax', value: 'a()', language: 'go' }, 'has no go'],
  [{ kind: 'literal', value: 'a', in: 'commits' }, 'asks for no commit'],
  [{ kind: 'literal', value: '// use redis', in: 'code' }, 'it is a comment'],
  [{ kind: 'regex', value: '^\\+import', in: 'diff' }, 'without its marks'],
])('the matcher %j cannot fire', async (matcher, cause) => {
  expect(idleMatchers(await taskOf([['src/a.ts', 'One']], [matcher]))).toEqual([expect.stringContaining(cause)]);
});

test.each([
  [{ kind: 'regex', value: '(' }, /t\.yaml.*any_of.*not a JavaScript regular expression/],
  [{ kind: 'literal', value: 'a', in: 'comits' }, /t\.yaml.*any_of.*commits/],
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

describe('the bundled tasks', () => {
  const folder = join(packageRoot, 'fixtures/memory');
  test.each(readdirSync(folder))('%s tells each arm something else', async (name) => {
    const { task } = await readTaskArchive(await packTaskFile(join(folder, name)));
    expect(new Set(memorySchema.options.map((arm) => delivery(task, arm))).size).toBe(5);
    expect(idleMatchers(task)).toEqual([]);
  });
});
