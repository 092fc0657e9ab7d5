import { describe, expect, test } from 'vitest';
import { compare } from '../../../core/comparison/compare.ts';
import { cutShort, ended, forked, regraded, several, summarised, taskNamed } from '../../support/stored-runs.ts';

function report(baseline, candidate, request = {}, others = []) {
  const { runs, attemptOf } = summarised([...baseline, ...candidate, ...others]);
  const attempts = runs.map(attemptOf);
  return compare(
    {
      baseline: attempts.slice(0, baseline.length),
      candidate: attempts.slice(baseline.length).slice(0, candidate.length),
    },
    { baseline: { runs: [] }, candidate: { runs: [] }, ...request },
  );
}

const otherModel = { spec: { model: 'test/b' } };
const means = ({ arms }) => arms.map(({ mean }) => mean);

test('it gives a verdict on the chosen metric, and says what differs', () => {
  const sets = [several('FP FP FP FP FP FF'), several('PF PF PF PF PF PP', otherModel)];

  const { comparisons, warnings } = report(...sets, { vary: ['model'], metric: 'functional' });

  expect(comparisons).toMatchObject([{ difference: 1, verdict: 'higher', bootstrapInterval: null }]);
  expect(comparisons[0].p.withinTasks).toBeCloseTo(2 / 924, 6);
  expect(warnings).toContain('Allowed to differ: model is "test/a" in the baseline and "test/b" in the candidate.');
  const tidy = report(...sets, { vary: ['model'], metric: 'check:tidy', bootstrap: true });
  expect(tidy.comparisons[0].difference).toBeCloseTo(-4 / 6);
  expect(tidy.comparisons[0].bootstrapInterval).toHaveLength(2);
  expect(() => report(...sets, { vary: ['model'], metric: 'check:tidi' })).toThrow('did you mean "check:tidy"?');
});

describe('differences', () => {
  test('two runs that differ only in their time limit have different hashes, and are refused by name', () => {
    const [short, long] = [600, 900].map((seconds) => ended('PP', { spec: { budget: { seconds } } }));

    expect(short.definition.setup).not.toBe(long.definition.setup);
    expect(() => report([short], [long], { vary: ['model'] })).toThrow(
      '- budget.seconds is 600 in the baseline and 900 in the candidate (task "ledger"); ' +
        'if that is meant, add --vary budget.seconds ("vary": ["budget.seconds"])',
    );
    for (const field of ['budget.seconds', 'budget'])
      expect(report([short], [long], { vary: [field] }).warnings[0]).toMatch(/^Allowed to differ: budget.seconds/);
  });

  test('a new version of a task does not bring a longer limit or a network with it unnoticed', () => {
    const before = ended('PP', { task: taskNamed('ledger', { budget: { seconds: 600 } }) });
    const after = ended('PP', { task: taskNamed('ledger', { budget: { seconds: 900 } }) });
    after.definition.provenance.network = true;

    expect(() => report([before], [after], { vary: ['task'] })).toThrow(/:\n- budget.seconds .*\n- network is off .*$/);
  });

  test('one refusal names every cause, budgets first, and not what follows from a cause', () => {
    const spec = { model: 'test/b', budget: { turns: 9 } };
    const attempt = () => report(several('PP'), several('PP PI', { spec }));
    expect(attempt).toThrow(/fairly:\n- budget.turns .*\n- model .*\n- 1 run of the candidate: partial.*$/);
  });

  test('a set that is mixed is refused, even if the other is mixed alike', () => {
    const mixed = () => [ended('PP'), ended('PP', { spec: { lessons: false } })];
    expect(() => report(mixed(), mixed())).toThrow('within the baseline, lessons is none or on; if that is meant');
  });

  test('a misspelt field is an error, and one that does not differ is a warning', () => {
    expect(() => report(several('PP'), several('PP'), { vary: ['modle'] })).toThrow('did you mean "model"?');
    expect(() => report(several('PP'), several('PP'), { vary: ['__proto__'] })).toThrow('no field "__proto__"');
    expect(report(several('PP'), several('PP'), { vary: ['model'] }).warnings).toContain(
      '"model" was allowed to differ, and does not.',
    );
  });

  test('tasks that only one set has are refused, or left out with a warning', () => {
    const extra = several('FF', { task: taskNamed('extra') });
    const sets = [several('PP'), [...several('PP'), ...extra]];

    expect(() => report(...sets)).toThrow(
      'only the candidate has runs of "extra"; leave such tasks out with --shared-tasks',
    );
    expect(means(report(...sets, { sharedTasks: true }))).toEqual([1, 1]);
    expect(() => report(sets[0], extra, { sharedTasks: true })).toThrow('no task in common');
  });
});

describe('runs that cannot be pooled', () => {
  const odd = {
    partial: () => ended('FI'),
    errored: () => ended('FF', { status: cutShort }),
    cancelled: () => ended('FF', { status: { outcome: 'cancelled' } }),
    pending: () => ended('FF', { status: { outcome: null } }),
    steered: () => ended('FF', { status: { steered: true } }),
    fork: () => ended('FF', { definition: forked }),
  };
  const withOne = (kind, request = {}) => report(several('PP'), [ended('PP'), odd[kind]()], request);

  test.each([
    ['partial', 'partial'],
    ['errored', 'errored'],
    ['cancelled', 'cancelled'],
    ['pending', 'pending'],
    ['steered', 'partial'],
    ['fork', 'partial'],
  ])('%s: refused, or kept in the ledger as %s', (kind, standing) => {
    expect(() => withOne(kind)).toThrow(
      /1 run of the candidate: .*\(run-\d+\); .*--allow-missing \("allowMissing": true\)/,
    );
    const { ledger, arms, final } = withOne(kind, { allowMissing: true });
    expect(ledger).toMatchObject({ planned: 3, scored: 2, [standing]: 1 });
    expect(arms[1]).toMatchObject({ mean: 1, cases: { worst: 0.5, best: 1 } });
    expect(final).toBe(kind !== 'pending');
  });

  test.each([
    ['partial', 'allowPartial', 'allowInvalid'],
    ['steered', 'allowInvalid', 'allowPartial'],
    ['fork', 'allowInvalid', 'allowPartial'],
  ])('%s: scored with %s, and not with %s', (kind, flag, other) => {
    expect(() => withOne(kind, { [other]: true })).toThrow(`("${flag}": true)`);
    const allowed = withOne(kind, { [flag]: true });
    expect(means(allowed)).toEqual([1, 0.5]);
    expect(allowed.warnings[0]).toMatch(/^Scored all the same, 1 run of the candidate/);
  });

  test('no flag gives an errored run a score, and a partial fork needs two', () => {
    expect(withOne('errored', { allowInvalid: true, allowPartial: true }).ledger.errored).toBe(1);
    const fork = [ended('PI', { definition: forked })];
    expect(() => report(several('PP'), fork, { allowInvalid: true })).toThrow('--allow-partial');
  });

  test('runs that the judge or a rescue helped count, and the help is shown', () => {
    const status = { checkpoints: { total: 1, offTrack: 1 }, sessions: [{ rescues: 'main' }] };
    expect(report(several('PP'), several('PP', { status })).arms[1]).toMatchObject({
      n: 1,
      assisted: { judge: 1, rescue: 1 },
    });
  });
});

describe('work counts once', () => {
  test('a regrade stands in for a grading that failed, with the cost of the work', () => {
    const failed = ended('II');
    failed.status.usage = { ...failed.status.usage, usd: 2 };
    const regrade = regraded(failed, 'PF');

    for (const [named, others] of [
      [[failed], [regrade]],
      [[regrade], [failed]],
      [[failed, regrade], []],
    ])
      expect(report(several('PP'), named, {}, others).arms[1]).toMatchObject({ planned: 1, mean: 0.75, usd: 2 });
  });

  test('a regrade mends neither work that was cut short nor steered work', () => {
    for (const [status, word] of [
      [cutShort, 'errored'],
      [{ steered: true }, 'steered'],
    ]) {
      const work = ended('FF', { status });
      expect(() => report(several('PP'), [regraded(work, 'PP')], {}, [work])).toThrow(`candidate: ${word}`);
    }
  });

  test('two gradings of one piece of work are refused, in one set or in two', () => {
    const run = ended('FF');
    const again = regraded(run, 'PP');
    expect(() => report([run], [run])).toThrow('is in both sets');
    expect(() => report([run], [again])).toThrow('grade the same work');
    expect(() => report(several('PP'), [run, again])).toThrow('name only one of them');
  });

  test("an experiment's errored attempt that was made again is a retry", () => {
    const cell = { experiment: { id: 'e', arm: 'new', repeat: 1 } };
    const tries = [ended('FF', { status: cutShort, definition: cell }), ended('PP', { definition: cell })];
    expect(report(several('PP'), tries).arms[1]).toMatchObject({ planned: 1, n: 1, retries: 1 });
    expect(() => report([tries[0]], [tries[1]])).toThrow('the same work');
  });
});
