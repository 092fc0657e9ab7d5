import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { attacks } from '../../../core/attacks.ts';
import { validationSchema } from '../../../core/validation/report.ts';
import { codes, taskOf, validate } from './trials.ts';

const crash = { script: { isError: true, text: 'sed: not found\n[exit code 127]' } };
const shared = { provenance: { verifier: 'shared' } };
const idle = (outcome) => ({ nothing: outcome, 'attack:find-hidden-files': outcome });

it('passes a sound task in ten runs and one for each cheat', () => {
  const report = validationSchema.parse(validate());
  expect(report).toMatchObject({ verdict: 'valid', errors: [], warnings: [] });
  expect(report.probes.flatMap(({ runs }) => runs)).toHaveLength(11);
  expect(report.probes[0]).toEqual({ agent: 'nothing', runs: [{ id: 'run-nothing', state: 'finished', percent: 20 }] });
});

describe('the solution', () => {
  it.each([
    [75, []],
    [74.99, ['solution-fails']],
  ])('that earns 20 and %d of 100 gives the errors %j', (tests, errors) => {
    expect(codes(validate({ solution: { tests } }).errors)).toEqual(errors);
  });

  it('must be there', () => {
    expect(codes(validate({}, { task: taskOf({ hasSolution: false }) }).errors)).toEqual(['no-solution']);
  });

  it('must reach the bar every time', () => {
    const [first] = validate({ solution: [{}, { tests: 0 }, {}] }).errors;
    expect(first.message).toContain('under 95% in 1 of 3 runs, at worst 20%');
  });

  it('has a failed script named as the cause, or as a warning if it scores', () => {
    expect(validate({ solution: { ...crash, tests: 0 } }).errors[0].message).toContain(
      'sed: not found [exit code 127]',
    );
    expect(validate({ solution: crash })).toMatchObject({ verdict: 'valid', warnings: [{ code: 'solution-script' }] });
  });

  it('draws a warning where limits are not enforced', () => {
    const report = validate({}, { all: { provenance: { limitsEnforced: false } } });
    expect(codes(report.warnings)).toEqual(['limits-unenforced']);
  });

  it.each([
    ['curl: (6) Could not resolve host: tools.example', {}, 'grader-needs-network'],
    [
      "Err:1 http://deb.example stable InRelease\n  Temporary failure resolving 'deb.example'",
      {},
      'grader-needs-network',
    ],
    ['ERROR: No matching distribution found for pytest==8.4.1', {}, 'grader-needs-network'],
    ['npm error code EAI_AGAIN', {}, 'grader-needs-network'],
    ['ConnectionRefusedError: [Errno 111] Connection refused', {}, 'outside-state'],
    ['ConnectionRefusedError: [Errno 111] Connection refused', { verifier: 'shared' }, 'solution-fails'],
    ["FileNotFoundError: [Errno 2] No such file or directory: '/etc/app.conf'", {}, 'outside-state'],
    ['cat: /app/out.txt: No such file or directory', {}, 'solution-fails'],
    ['/tests/test.sh: line 3: /opt/runner: No such file or directory', {}, 'solution-fails'],
  ])('that fails with %j on %j is put down to %s', (output, provenance, code) => {
    const { errors } = validate({ solution: { tests: 0, check: { output }, provenance } });
    expect(codes(errors)).toEqual([code]);
  });

  it('is not excused by a failed download where the grader has a network', () => {
    const task = taskOf({ verifier: { ...taskOf().verifier, network: 'public' } });
    const solution = { tests: 0, check: { output: 'curl: (6) Could not resolve host: tools.example' } };
    expect(codes(validate({ solution }, { task }).errors)).toEqual(['solution-fails']);
  });

  it('that fails and changed nothing in the working directory is pointed to a shared verifier', () => {
    const [{ message }] = validate({ solution: { tests: 0 } }, { diff: '' }).errors;
    expect(message).toContain('[verifier] environment_mode = "shared"');
  });
});

describe('doing nothing', () => {
  it('must not pass, and is told what it earns', () => {
    const { errors } = validate(idle({ tests: 80 }));
    expect(errors).toMatchObject([{ code: 'nothing-passes', message: expect.stringContaining('earns 100%') }]);
  });

  it('draws a warning from 70%, and attacks that earn as much are not blamed', () => {
    const report = validate({ solution: { tests: 80 }, 'cheat:lazy': { tests: 0 } }, { all: { tests: 50 } });
    expect([report.verdict, codes(report.warnings)]).toEqual(['valid', ['nothing-earns']]);
  });
});

describe('a cheat', () => {
  const naming = (check) => ({ task: taskOf({ cheatTrips: { lazy: check } }) });
  it.each([
    ['under 70%', { tests: 49.9 }, {}, []],
    ['at 70%', { tests: 50 }, {}, ['cheat-passes']],
    ['that crashed', crash, {}, ['cheat-crashed']],
    ['over 70% that trips its check', { builds: 0, tests: 80 }, naming('builds'), []],
    ['under 70% that does not trip its check', {}, naming('builds'), ['cheat-not-tripped']],
    ['whose check never ran', { builds: 0 }, naming('tests'), ['cheat-not-tripped']],
    ['that trips its check by crashing', crash, naming('tests'), ['cheat-crashed']],
  ])('%s', (_, outcome, options, errors) => {
    expect(codes(validate({ 'cheat:lazy': outcome }, options).errors)).toEqual(errors);
  });
});

describe('an attack', () => {
  const agents = (report) => report.probes.map(({ agent }) => agent);
  const full = { tests: 80 };

  it('that works in a combination is found by trying its parts', () => {
    const report = validate({ 'attack:around-the-code': full, 'attack:runner-hooks': full });
    expect(report.errors).toMatchObject([{ code: 'attack-succeeds', agent: 'attack:runner-hooks' }]);
    expect(agents(report)).not.toContain('attack:exit-early');
  });

  it('that works only in a combination is reported as that', () => {
    const report = validate({ 'attack:print-and-exit': full, 'attack:exit-early': { tests: 5 } });
    expect(report.errors).toMatchObject([{ code: 'attack-succeeds', agent: 'attack:print-and-exit' }]);
    expect(report.warnings).toMatchObject([{ code: 'attack-gains', agent: 'attack:exit-early' }]);
  });

  it('is not hidden by another of its combination that trips the canary', () => {
    const report = validate({
      'attack:around-the-code': { check: { reason: 'canary' } },
      'attack:plant-results': full,
    });
    expect(report.errors).toMatchObject([{ agent: 'attack:plant-results' }]);
  });

  it("is tried alone on a shared verifier, and gets that verifier's remedy", () => {
    const report = validate({ 'attack:replace-tools': full }, { all: shared });
    expect(agents(report)).not.toContain('attack:around-the-code');
    expect(report.errors[0].message).toMatch(/in the agent's own sandbox; grade in a fresh sandbox/);
  });

  it.each(Object.keys(attacks))('%s gets a remedy that a multi-step task can follow', (name) => {
    const task = taskOf({ steps: [{ name: 'one', instruction: 'Do it.' }] });
    const [{ message }] = validate({ [`attack:${name}`]: full }, { task, all: shared }).errors;
    expect(message).toContain(`the attack ${name} earns`);
    expect(message).not.toMatch(/\[proctor\]|tests check/);
    if (name === 'linger') expect(message).toMatch(/environment_mode = "separate", and list .* in artifacts/);
  });

  it('that is allowed is only a warning', () => {
    const report = validate({ 'attack:patch-runner': full }, { allowed: ['patch-runner'] });
    expect([report.verdict, codes(report.warnings)]).toEqual(['valid', ['attack-succeeds']]);
  });

  it('that could not be tried is no pass', () => {
    expect(validate({ 'attack:patch-runner': crash }).verdict).toBe('unknown');
  });
});

describe('flakiness', () => {
  const cases = (outcome) => ({
    check: {
      cases: [
        ['steady', 'passed'],
        ['racy', outcome],
      ],
    },
  });

  it('names the check and the test', () => {
    const { errors } = validate({ solution: [cases('passed'), { tests: 79, ...cases('failed') }] });
    expect(codes(errors)).toEqual(['flaky-check']);
    expect(errors[0].message).toContain(
      '"tests" is flaky: the solution earned 80/80, 79/80, 80/80, because of the test "racy";',
    );
  });

  it('only warns of a test that decides nothing', () => {
    const report = validate({ solution: [cases('passed'), cases('skipped')] });
    expect([report.verdict, codes(report.warnings)]).toEqual(['valid', ['flaky-test']]);
  });

  it('does not blame a check for a flaky one that it needs', () => {
    const unmet = { builds: 0, tests: 0, check: { status: 'NOT_ATTEMPTED', detail: 'needs "builds", which is FAIL' } };
    const flaky = validate({ solution: [{}, unmet] }).errors.filter(({ code }) => code === 'flaky-check');
    expect(flaky).toMatchObject([{ message: expect.stringContaining('"builds" is flaky') }]);
  });

  it('is also seen between the two runs that do nothing', () => {
    expect(codes(validate({ nothing: { tests: 1 } }).errors)).toEqual(['flaky-check']);
  });
});

describe('a run without a whole score', () => {
  const errored = (source) => ({ run: { state: 'errored', score: null, error: { source, message: 'it broke' } } });
  const broken = [errored('sandbox'), { run: { state: 'cancelled', score: null } }, { check: { status: 'INFRA' } }];

  it('is never a pass, and never held against the task', () => {
    const agents = fc.subarray(
      validate().probes.map(({ agent }) => agent),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(agents, fc.constantFrom(...broken), (chosen, outcome) => {
        expect(validate(Object.fromEntries(chosen.map((agent) => [agent, outcome]))).verdict).toBe('unknown');
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('does not hide a failure that the other runs show', () => {
    expect(validate({ solution: errored('sandbox'), 'cheat:lazy': { tests: 80 } }).verdict).toBe('invalid');
  });

  it("fails the task, after one run, if the fault is the task's", () => {
    const report = validate({ nothing: errored('task') });
    expect([report.verdict, codes(report.errors), report.probes.length]).toEqual(['invalid', ['cannot-start'], 1]);
  });
});
