import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildLeaderboard } from '../../../core/leaderboard/build.ts';
import { leaderboardDocument } from '../../../core/leaderboard/document.ts';
import { leaderboardSchema } from '../../../core/leaderboard/shapes.ts';
import { sharedTasks } from '../../../core/leaderboard/shared-tasks.ts';
import { toMarkdown } from '../../../core/render/markdown.ts';
import { meanInterval } from '../../../core/statistics/mean-interval.ts';
import { cutShort, ended, forked, regraded, several, summarised, taskNamed } from '../../support/stored-runs.ts';

function boardOf(stored, query = {}) {
  const { runs, attemptOf } = summarised(stored.flat());
  return leaderboardSchema.parse(buildLeaderboard(runs, attemptOf, query));
}

const of = (model, task = 'ledger', spec = {}) => ({
  spec: { model: `test/${model}`, ...spec },
  task: taskNamed(task),
});
const standings = ({ setups }, groups) =>
  groups.map(({ rank, setup, n, composite }) => [
    rank,
    setups.find((one) => one.setup === setup).label,
    n,
    composite.mean,
  ]);
const reasons = ({ excluded }) => Object.fromEntries(excluded.map(({ reason, count }) => [reason, count]));

test('five valid runs earn a rank, fewer are indicative however good, and equal scores share a rank', () => {
  const board = boardOf([
    several('PP PP PP PP II', of('few')),
    several('FP FP FP FP FP', of('low')),
    several('PF PF PF PF PF', of('tied')),
    several('PP PP PP PP PF', of('high')),
    several('PP PP PP PF FF', of('also')),
  ]);

  expect(standings(board, board.tasks[0].groups).sort()).toEqual(
    [
      [1, 'test/high', 5, 0.95],
      [2, 'test/also', 5, 0.75],
      [2, 'test/tied', 5, 0.75],
      [4, 'test/low', 5, 0.25],
      [null, 'test/few', 4, 1],
    ].sort(),
  );
  expect(board.tasks[0].groups.map(({ rank }) => rank)).toEqual([1, 2, 2, 4, null]);
});

test('a group has three scores with 90% intervals, its help, and its passes of each check', () => {
  const rescued = ended('PP', { status: { sessions: [{ rescues: 'main' }] } });
  rescued.status.score.unassisted = 25;
  const guided = ended('PF', { status: { checkpoints: { total: 2, offTrack: 1 } } });

  const board = boardOf([rescued, guided, several('PP FP FF')]);

  const interval = meanInterval([[1, 0.75, 1, 0.25, 0]], { level: 0.9, range: [0, 1] });
  expect(board.tasks[0].groups).toMatchObject([
    {
      key: rescued.definition.key,
      composite: { mean: 0.6, interval },
      functional: { mean: 0.6 },
      unassisted: { mean: 0.45 },
      assisted: { judge: 1, rescue: 1 },
      checks: [
        { id: 'works', category: 'functional', passed: 3 },
        { id: 'tidy', category: 'style', passed: 3 },
      ],
    },
  ]);
  expect(toMarkdown(leaderboardDocument(board))).toContain('| works | functional | 3/5 |');
});

test('another score can decide the order', () => {
  const runs = [several('PF PF PF PF PF', of('works')), several('PP PP PP PP FP', of('tidy'))];
  const first = (rankBy) => standings(boardOf(runs), boardOf(runs, { rankBy }).overall.groups)[0][1];
  expect([first('composite'), first('functional')]).toEqual(['test/tidy', 'test/works']);
});

test('overall, only shared tasks count, each as much as another, so easy tasks cannot lift a set-up', () => {
  const board = boardOf([
    several('FF', of('a', 'hard')),
    several('PP PP PP PP PP PP', of('a', 'middling')),
    several('PP PP PP PP PP', of('a', 'easy')),
    several('FP FP FP', of('b', 'hard')),
    several('PP PP', of('b', 'middling')),
    several('PP', of('trial', 'easy')),
  ]);

  expect(board.overall.tasks.map(({ name }) => name)).toEqual(['hard', 'middling']);
  expect(standings(board, board.overall.groups)).toEqual([
    [1, 'test/b', 5, 0.625],
    [2, 'test/a', 7, 0.5],
  ]);
  expect(board.overall.incomplete).toMatchObject([{ missingTasks: 2 }]);
});

test.each([
  [['abcd', 'abcd', 'abcd', 'a'], 'both', 'abcd'],
  [['abcd', 'abcd', 'abcd', 'a'], 'setups', 'a'],
  [['bcdef', 'acdef', 'abdef'], 'both', 'def'],
  [['abcdefgh', 'ab'], 'both', 'ab'],
  [['ab', 'ab', 'a', 'a', 'a'], 'tasks', 'ab'],
  [['ab', 'c'], 'both', 'ab'],
  [[], 'both', ''],
])('set-ups with the tasks %j, preferring %s, are ranked over %j', (setups, prefer, expected) => {
  expect(
    sharedTasks(
      setups.map((tasks) => new Set(tasks)),
      prefer,
    ).join(''),
  ).toBe(expected);
});

test('versions of a task never pool, and only the latest counts overall', () => {
  const second = taskNamed('ledger', { instruction: 'Do it well.' });
  const board = boardOf([several('FF FF FF'), several('PP PP', { task: second })]);

  expect(board.tasks.map(({ groups }) => groups[0].n)).toEqual([3, 2]);
  expect(board.overall).toMatchObject({ tasks: [{ digest: second.digest }], groups: [{ n: 2 }] });
  expect(board.warnings).toEqual([]);
});

test('set-ups that differ only in a time limit do not pool, and the board says so', () => {
  const board = boardOf([600, 900].map((seconds) => several('PP', of('a', 'ledger', { budget: { seconds } }))));

  expect(board.setups.map(({ label }) => label)).toEqual(['test/a', 'test/a budget.seconds=900']);
  expect(board.warnings).toEqual(['Budgets are not equal: budget.seconds is 600 or 900 (task "ledger").']);
});

test('a model that changed behind its name is a warning', () => {
  const board = boardOf(['may', 'june'].map((servedModel) => ended('PP', { status: { servedModel } })));
  expect(board.warnings).toEqual([expect.stringContaining('pools runs in which servedModel is "june" or "may"')]);
});

test('what is excluded is listed with its cause', () => {
  const errored = ended('PP', { status: cutShort });
  const board = boardOf([
    errored,
    several('FF PI'),
    ended('PP', { definition: forked }),
    ...[{ steered: true }, { outcome: 'cancelled' }, { outcome: null }].map((status) => ended('PP', { status })),
  ]);

  expect(reasons(board)).toEqual({ fork: 1, steered: 1, errored: 1, partial: 1, cancelled: 1, pending: 1 });
  expect(board.excluded[2].runs).toMatchObject([{ id: errored.definition.id, detail: 'bad gateway' }]);
  expect(board.overall.groups).toMatchObject([{ n: 1, composite: { mean: 0 } }]);
});

test('grading again cannot raise a score, and the first whole regrade mends a grading that failed', () => {
  const [low, failed, unfinished] = [ended('FF'), ended('II'), ended('FF', { status: cutShort })];
  const failedAgain = regraded(failed, 'II');
  const regrades = [
    regraded(failedAgain, 'PF'),
    regraded(failed, 'PP'),
    regraded(low, 'PP'),
    regraded(unfinished, 'PP'),
  ];

  const board = boardOf([low, failed, unfinished, failedAgain, regrades]);

  expect(board.overall.groups).toMatchObject([{ setup: low.definition.setup, n: 2, composite: { mean: 0.375 } }]);
  expect(reasons(board)).toEqual({ errored: 1, regrade: 4, regraded: 1 });
});

test("an experiment's retry replaces the attempt before it, even if that is graded again", () => {
  const definition = { experiment: { id: 'e', arm: 'a', repeat: 1 } };
  const first = ended('II', { definition });

  const board = boardOf([first, ended('FP', { definition }), regraded(first, 'PP')]);

  expect(board.overall.groups).toMatchObject([{ n: 1, composite: { mean: 0.25 } }]);
  expect(reasons(board)).toEqual({ retried: 1, regrade: 1 });
});

test('every run is pooled or excluded, and no work is pooled twice', () => {
  const marks = fc.constantFrom('PP', 'FF', 'PI', 'II');
  const status = fc.constantFrom({}, cutShort, { steered: true });
  const works = fc.array(fc.tuple(marks, status, fc.constantFrom('a', 'b'), fc.array(marks, { maxLength: 2 })));
  const holds = fc.property(works, (drawn) => {
    const stored = drawn.flatMap(([first, status, task, later]) => {
      const run = ended(first, { ...of('a', task), status });
      return [run, ...later.map((again) => regraded(run, again))];
    });
    const whole = drawn.filter(
      ([first, status, , later]) =>
        Object.keys(status).length === 0 && [first, ...later].some((one) => !one.includes('I')),
    );
    const { runs, tasks } = boardOf(stored);
    expect(runs).toEqual({ total: stored.length, valid: whole.length, excluded: stored.length - whole.length });
    expect(tasks.flatMap(({ groups }) => groups).reduce((sum, { n }) => sum + n, 0)).toBe(whole.length);
  });
  fc.assert(holds, { seed: 1, numRuns: 40 });
});

test("an experiment's last attempt counts, in whatever order an import stored them", () => {
  const definition = { experiment: { id: 'exp-1', arm: 'a', repeat: 1 } };
  const attempts = [ended('II', { definition, status: cutShort }), ended('PP', { definition })];

  const board = boardOf(attempts.toReversed());

  expect([board.runs.valid, reasons(board)]).toEqual([1, { retried: 1 }]);
});

test('the runs that validate made are ranked only when their agent is asked for', () => {
  const runs = [several('PP PP', { definition: { validation: true } }), several('FF')];

  expect(boardOf(runs)).toMatchObject({ runs: { total: 3, valid: 1 }, excluded: [{ reason: 'validation', count: 2 }] });
  expect(boardOf(runs, { agent: ['reference'] }).runs.valid).toBe(3);
});

test('an agent that no run has is refused, and not left off the board', () => {
  expect(() => boardOf([several('PP')], { agent: ['reference', 'refrence'] })).toThrow(
    'none of these runs has the agent "refrence"; did you mean "reference"?',
  );
});
