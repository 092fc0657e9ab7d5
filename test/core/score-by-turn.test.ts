import { expect, test } from 'vitest';
import type { CheckStatus } from '../../core/check.ts';
import { recordFor } from '../../core/score.ts';
import { scoreByTurn } from '../../core/score-by-turn.ts';
import { parseTaskFile } from '../../core/tasks/task-file.ts';
import { bash, TestRun } from '../support/test-run.ts';

const toml = ['x', 'y'].map((id) => `[[proctor.checks]]\nid = "${id}"\nkind = "command"\nrun = "true"\n`).join('');
const { checks } = parseTaskFile(toml, 'task.toml');
const statuses: Record<string, CheckStatus> = { P: 'PASS', F: 'FAIL', I: 'INFRA' };

/** Takes the verdicts on x and y by snapshot, and gives a line for each point. */
function timeline(run: TestRun, verdicts: Record<string, string>): string[] {
  const snapshots = run.status.snapshots ?? { first: '', last: '' };
  const regrade = new TestRun({}, { checks }).append({ type: 'regrading', snapshots, others: [], before: [] });
  for (const [snapshot, letters] of Object.entries(verdicts)) {
    for (const [index, declared] of checks.slice(0, letters.length).entries()) {
      const verdict = { check: recordFor(declared, statuses[letters.charAt(index)] ?? 'FAIL', ''), output: '' };
      regrade.append(
        snapshot === snapshots.last ? { type: 'check', ...verdict } : { type: 'snapshot_check', snapshot, ...verdict },
      );
    }
  }
  return scoreByTurn({ id: 'run', events: run.events }, regrade).points.map(({ turn, snapshot, percent, won, lost }) =>
    [turn, snapshot, String(percent), ...won.map((id) => `+${id}`), ...lost.map((id) => `-${id}`)].join(' '),
  );
}

function monolithic(...snapshots: string[]): TestRun {
  const run = new TestRun({ rescue: true }).wave();
  for (const snapshot of snapshots) run.turn('main', [bash], { snapshot });
  return run;
}

function mergedWave(): TestRun {
  const run = TestRun.planned({ a: [], b: [] }).wave().reply('subtask-a').turn('subtask-b', [bash], { snapshot: 'b' });
  return run
    .results('subtask-a', { snapshot: 'a' })
    .append({ type: 'merged', wave: 1, snapshot: 'merge', conflicts: [] });
}

test('each check is won or lost at the turn that did it, and a turn that changed nothing is no point', () => {
  const points = timeline(monolithic('one', 'one', 'two', 'three'), { start: 'FF', one: 'PF', two: 'FP', three: 'PP' });
  expect(points).toEqual(['0 start 0', '1 one 50 +x', '3 two 50 +y -x', '4 three 100 +x']);
});

test.each(['', 'P', 'PI'])('a snapshot with the verdicts %j has no percent, and wins and loses nothing', (one) => {
  expect(timeline(monolithic('one', 'two'), { start: 'FP', one, two: 'PP' })).toEqual([
    '0 start 50',
    '1 one null',
    '2 two 100',
  ]);
});

test('a rescue goes on from the work that it took over', () => {
  const run = monolithic('one').end('main', 'turns').rescue('main').turn('rescue-main', [bash], { snapshot: 'two' });
  expect(timeline(run, { start: 'FF', one: 'PF', two: 'PP' }).at(-1)).toBe('2 two 100 +y');
});

test("a branch is compared with its own past and not its neighbour's, and the merge with the wave's start", () => {
  const points = timeline(mergedWave(), { start: 'FF', a: 'PF', b: 'FP', merge: 'PP' });
  expect(points).toEqual(['0 start 0', '1 a 50 +x', '2 b 50 +y', '2 merge 100 +x +y']);
});

test('a check that a branch won and the merge broke is lost at the merge', () => {
  expect(timeline(mergedWave(), { start: 'FF', a: 'PF', b: 'FP', merge: 'FP' }).at(-1)).toBe('2 merge 50 +y -x');
});

test('a check that a rescue had already lost is not lost again at the merge', () => {
  const run = TestRun.planned({ a: [] }, { rescue: true }).wave().turn('subtask-a', [bash], { snapshot: 'a' });
  run.end('subtask-a', 'turns').rescue('subtask-a').turn('rescue-subtask-a', [bash], { snapshot: 'rescued' });
  run.append({ type: 'merged', wave: 1, snapshot: 'merge', conflicts: [] });
  const points = timeline(run, { start: 'FF', a: 'PF', rescued: 'FF', merge: 'FF' });
  expect(points.slice(2)).toEqual(['2 rescued 0 -x', '2 merge 0']);
});
