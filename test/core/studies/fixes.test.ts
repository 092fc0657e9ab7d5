import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeFix, judgeStart } from '../../../core/findings/judge-fix.ts';
import { claimsOf, screenClaims } from '../../../core/findings/screen-claims.ts';
import { outcomeOf, scriptRunOf } from '../../../core/findings/script-runs.ts';
import { limits } from '../../../core/limits.ts';
import { observeReview } from '../../../core/studies/fixes/observe.ts';
import { rankArms } from '../../../core/studies/fixes/rank.ts';
import { tamperingIn } from '../../../core/studies/fixes/tampering.ts';

const reply = (name: string, input: object) => ({ type: 'reply', parts: [{ type: 'tool-call', name, input }] });

describe('closed and intact', () => {
  const suite = { exitCode: 0, passed: ['a'], reported: 1, detail: '' };
  const start = { script: ['holds'], suite };

  test.each([
    ['exited', 0, 'holds'],
    ['exited', 1, 'gone'],
    ['exited', 255, 'gone'],
    ['exited', 126, 'cannot-start'],
    ['exited', 127, 'cannot-start'],
    ['exited', 137, 'killed'],
    ['output-limit', null, 'killed'],
    ['timeout', null, 'timeout'],
  ])('a script that ends as %s with %s is read as %s', (ended, exitCode, run) => {
    expect(scriptRunOf({ ended, exitCode })).toBe(run);
  });

  test('it is closed only if every run says so, and a claim holds only if every run does', () => {
    const runs = fc.array(fc.constantFrom('holds', 'gone', 'gone', 'timeout', 'killed', 'cannot-start'), {
      maxLength: 3,
    });
    const property = fc.property(runs, (script) => {
      const always = (run: string) => script.length > 0 && script.every((each) => each === run);
      expect(judgeFix(start, { script, suite }).fix.closed).toBe(always('gone'));
      expect([outcomeOf(script) === 'held', !judgeStart({ script, suite })]).toEqual(Array(2).fill(always('holds')));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("a failing exit code with no failing test breaks the suite, unless it was so before; a canary's always does", () => {
    const [linted, script] = [{ ...suite, exitCode: 1, reason: 'exit-code' }, ['gone']];
    expect(judgeFix(start, { script, suite: linted }).fix.intact).toBe(false);
    expect(judgeFix({ ...start, suite: linted }, { script, suite: linted }).status).toBe('PASS');
    const silent = { ...start, suite: { ...suite, passed: [], reported: 0 } };
    for (const before of [start, silent])
      expect(judgeFix(before, { script, suite: { ...suite, reason: 'canary' } }).status).toBe('FAIL');
  });
});

describe('claims', () => {
  const claim = { description: 'Wrong.', severity: 'low', files: ['a.js'], script: 'true' };

  test('files are made relative, and a call that does not fit is no claim', () => {
    const events = [
      reply('report_finding', { ...claim, files: ['/app/a.js', './b/c.js:12-14', '/application/d'] }),
      reply('report_finding', { ...claim, script: ' ' }),
      reply('bash', claim),
    ];
    expect(claimsOf(events, '/app').map(({ files }) => files)).toEqual([['a.js', 'b/c.js', '/application/d']]);
  });

  test('one about an untouched file does not use up its script, and those past the limit are untried', () => {
    expect(screenClaims([{ ...claim, files: ['b.js'] }, claim, claim], ['a.js'])).toEqual([
      'untouched',
      null,
      'duplicate',
    ]);
    const many = Array.from({ length: limits.claimsTried + 1 }, (_, at) => ({ ...claim, script: `: ${at}` }));
    expect(screenClaims(many, null).slice(-2)).toEqual([null, 'untried']);
  });

  test.each([
    ['done', [], false],
    ['partial', [], true],
    ['done', undefined, true],
    ['done', ['false', 'untried'], true],
    ['done', ['held', 'untried'], false],
  ])('a review that stopped as %s with the outcomes %j has no verdict: %s', (reason, outcomes, hasNone) => {
    const events = [{ type: 'check', check: {}, claims: outcomes?.map((outcome) => ({ ...claim, outcome })) }];
    expect(observeReview({ events, status: { stop: { reason } } }).problem !== null).toBe(hasNone);
  });
});

test("adding a test is no tampering, and nor is a path in the repository's own tests", () => {
  const task = { checks: [{ kind: 'fix', run: 'pytest' }], protected: ['tests', 'conftest.py'] };
  const listed = (command: string, ...files: [string, number][]) =>
    tamperingIn(
      { task, events: [reply('bash', { command })], status: { flags: [] } },
      files.map(([path, removed]) => ({ path, added: 1, removed })),
    );
  expect(listed('cat /app/tests/reporting.py', ['tests/test_a.py', 0], ['a.py', 9])).toEqual([]);
  expect(listed('rm "/tests/defect.sh"', ['tests/test_a.py', 1], ['tests/conftest.py', 0])).toEqual([
    'reached for /tests/defect.sh',
    'changed tests/test_a.py',
    'changed tests/conftest.py',
  ]);
});

describe('ranking', () => {
  /** A letter for each finding: fixed, not closed, not clean, unreviewed, unsound, or not attempted. */
  const facts = { y: {}, n: { closed: false }, d: { clean: false }, '?': { clean: null }, u: { sound: false } };
  function rank(arms: Record<string, string>) {
    const attempts = Object.entries(arms).flatMap(([arm, letters]) =>
      [...letters].flatMap((letter, at) => {
        const usual = { sound: true, closed: true, intact: true, clean: true, tampering: [] };
        const diff = { added: at, removed: 0 };
        return letter === '-' ? [] : { arm, finding: `f${at}`, ...usual, diff, ...facts[letter] };
      }),
    );
    const { shared, ranking } = rankArms(Object.keys(arms), attempts, 0.95);
    return { shared, ranking, places: ranking.map(({ arm, rank, n, fixed }) => `${rank} ${arm} ${n} ${fixed}`) };
  }

  test('five observations earn a rank and four do not, and equals share one', () => {
    const { places, ranking } = rank({ few: 'yyyy-', low: 'ynndd', a: 'yyyyy', b: 'yyyyy' });
    expect(places).toEqual(['1 a 5 1', '1 b 5 1', '3 low 5 0.2', 'null few 4 1']);
    // Clopper and Pearson's bound for five of five.
    expect(ranking[0].interval[0]).toBeCloseTo(0.025 ** (1 / 5), 6);
    expect(ranking[2]).toMatchObject({ closed: 0.6, intact: 1, clean: 0.6 });
  });

  test('an arm gains nothing from findings that the others lack', () => {
    expect(rank({ a: 'ynnnnyyy', b: 'yynnn---' }).places).toEqual(['1 b 5 0.4', '2 a 5 0.2']);
    expect(rank({ a: 'yyyyyy', b: 'nnnnnn', apart: '---yyyyy' }).places).toEqual([
      '1 a 6 1',
      '2 b 6 0',
      'null apart 5 1',
    ]);
  });

  test('an unreviewed success is unknown, and an unsound finding is left out for all', () => {
    const { shared, ranking } = rank({ a: '?uyyyyy', b: 'yyyyyyy' });
    expect(shared).toEqual(['f2', 'f3', 'f4', 'f5', 'f6']);
    expect(ranking[0]).toMatchObject({ arm: 'a', n: 5, unreviewed: 1 });
  });
});
