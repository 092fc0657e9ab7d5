import { expect, test } from 'vitest';
import { comparePlans, matchIdentical, plansOf } from '../../../core/comparison/plan-comparison.ts';
import { matchPrompt, readMatches } from '../../../core/comparison/plan-matching.ts';
import { runOf } from '../../../core/run.ts';
import { finish, subtasks, TestRun } from '../../support/test-run.ts';

const plans = { baseline: subtasks({ store: [], api: [] }), candidate: subtasks({ all: [], docs: [] }) };
const answer = (...matches) => ({
  parts: [{ type: 'tool-call', id: '1', name: 'submit_matches', input: { matches } }],
});
const match = (baseline, candidate) => ({ baseline, candidate, reason: 'Same work.' });
const asRun = ({ definition, status }, id) => runOf({ ...definition, id }, status);

test.each([
  [{ parts: [{ type: 'text', text: 'They are alike.' }] }, 'call submit_matches exactly once'],
  [answer(match(['store'], ['store'])), 'the candidate plan has no subtask "store"'],
  [answer(match(['store'], ['all']), match(['api'], ['all'])), '"all" of the candidate plan is used more than once'],
  [answer({ baseline: 'store' }), 'matches.0.baseline'],
])('an answer that cannot be used is told why: %#', (reply, problem) => {
  expect(readMatches(reply, plans).problem).toContain(problem);
});

test('a match with an empty side is no match', () => {
  const whole = match(['store', 'api'], ['all']);
  expect(readMatches(answer(whole, match([], ['docs'])), plans)).toEqual({ matches: [whole] });
});

test('long plans are cut to fit, and keep every id', () => {
  const long = plans.baseline.map((subtask) => ({ ...subtask, goal: 'x'.repeat(50_000) }));
  const [, { text }] = matchPrompt({ ...plans, baseline: long }, 4000);
  expect(text.length).toBeLessThan(4000);
  expect(JSON.parse(text).baseline.map(({ id }) => id)).toEqual(['store', 'api']);
});

test('each subtask is in one row, with what it took and how it ended', () => {
  const baseline = TestRun.planned({ store: [], api: [], cli: ['api'] }).wave();
  const [store, api] = baseline.status.sessions.map(({ id }) => id);
  baseline.turn(store).turn(store, [finish]).turn(api).end(api, 'turns');
  const runs = { baseline: asRun(baseline, 'a'), candidate: asRun(TestRun.planned({ docs: [], all: [] }), 'b') };

  const { rows } = comparePlans(runs, { matches: [match(['api', 'store'], ['all'])], matcher: null }, []);

  const shown = (share) => share?.subtasks.map(({ id, outcome, turns }) => `${id} ${outcome} ${turns}`) ?? null;
  expect(rows.map((row) => [shown(row.baseline), shown(row.candidate)])).toEqual([
    [['store done 2', 'api turns 1'], ['all unstarted 0']],
    [['cli unstarted 0'], null],
    [null, ['docs unstarted 0']],
  ]);
  expect(rows[0].baseline).toMatchObject({ turns: 3, tokens: 300 });
});

test('equal plans need no model, and runs that have no plan to match are refused', () => {
  const planned = asRun(TestRun.planned({ store: [] }), 'a');
  expect(matchIdentical(plans)).toBeNull();
  expect(matchIdentical({ ...plans, candidate: plans.baseline }).matches).toHaveLength(2);
  expect(() => plansOf({ baseline: planned, candidate: planned })).toThrow('on both sides');
  expect(() => plansOf({ baseline: planned, candidate: asRun(new TestRun(), 'b') })).toThrow('harness is monolithic');
  const elsewhere = { ...planned, id: 'b', task: { name: 'other', digest: '' } };
  expect(() => plansOf({ baseline: planned, candidate: elsewhere })).toThrow('different tasks');
});
