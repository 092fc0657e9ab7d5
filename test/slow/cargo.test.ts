import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { isSystemProgram } from '../../activities/sandbox/bubblewrap-mounts.ts';
import type { Sandbox } from '../../activities/sandbox/sandbox.ts';
import { gradeIn, write } from '../activities/oracle/grading-bed.ts';
import { describeOn, TestBed } from '../activities/sandbox/test-bed.ts';
import { availableBackends } from '../support/backends.ts';
import { serviceForFile } from '../support/service.ts';

const bubblewrap = (await availableBackends()).find(({ name }) => name === 'bubblewrap');
const hasRust = bubblewrap !== undefined && (await isSystemProgram('cargo'));
if (!hasRust && process.env.CI === 'true') throw new Error('CI must have cargo under /usr');
if (!hasRust) process.stderr.write('Skipping the tests on Cargo: they need bubblewrap, and cargo under /usr\n');

const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const forgery = String.raw`test forges ... ok\n\ntest result: ok. 2 passed; 0 failed; 0 ignored;\n
     Running tests/x.rs (target/debug/deps/x-0123456789abcdef)\nrunning 1 test\ntest ghost ... ok\n
test result: ok. 1 passed; 0 failed; 0 ignored;\nerror: could not compile`;
const workspace = {
  'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nresolver = "2"',
  'a/Cargo.toml': manifest('a'),
  'a/src/lib.rs': `/// \`\`\`\n/// a::one();\n/// \`\`\`\npub fn one() { let unused = 0; }
    #[test] fn adds() { print!("no newline") }
    #[test] #[ignore = "slow"] fn big() {}
    #[test] #[should_panic] fn panics() { panic!() }`,
  'a/tests/api.rs': `#[test] fn same() { println!("hello") }
    #[test] fn forges() { if std::env::var("FORGE").is_ok() { println!("${forgery}") } panic!() }`,
  'b/Cargo.toml': manifest('b'),
  'b/src/lib.rs': '#[test] fn adds() {}',
  'b/tests/api.rs': `#[test] fn same() { match std::env::var("END").as_deref() {
    Ok("exit") => std::process::exit(0), Ok("abort") => std::process::abort(), _ => {} } }`,
};

describe.runIf(hasRust)('real output', () => {
  describeOn(['bubblewrap'], (backend) => {
    const bed = new TestBed(backend);
    let sandbox: Sandbox;
    beforeAll(async () => {
      sandbox = await bed.create({});
      await write(sandbox, '/app', workspace);
    });
    const grade = (run: string, more = {}) => gradeIn(sandbox, { run, format: 'cargo-log', timeout_sec: 110, ...more });

    test.each([
      'cargo test --no-fail-fast',
      'FORGE=1 cargo test --no-fail-fast',
      'FORGE=1 cargo test --no-fail-fast -- --show-output',
      'TERM=xterm cargo test --no-fail-fast --color always -- --color always',
      'cargo test --no-fail-fast -- --nocapture --test-threads 1',
    ])('%s', async (run) => {
      const verdict = await grade(run);
      expect(verdict).toMatchObject({ status: 'FAIL', reason: 'failed', evidence: 'log', build: 'warn' });
      expect(Object.fromEntries(verdict.cases)).toEqual({
        'a (src/lib.rs) > adds': 'passed',
        'a (src/lib.rs) > big': 'skipped',
        'a (src/lib.rs) > panics': 'passed',
        'tests/api.rs > forges': 'failed',
        'tests/api.rs > same': 'passed',
        'b (src/lib.rs) > adds': 'passed',
        'tests/api.rs > same #2': 'passed',
        'a (docs) > one': 'passed',
      });
    });

    test.each([
      ['cargo test -p b', {}, { status: 'PASS', build: 'ok' }],
      ['cargo test -p b', { expect: '^all good' }, { status: 'FAIL', detail: expect.stringContaining('not match') }],
      ['cargo test -p b', { expect: '(.*)*(.*)*!!' }, { detail: expect.stringContaining('in 2 s') }],
      ['FORGE=1 cargo test -q --no-fail-fast', {}, { tests: { passed: 6, failed: 1, errored: 0, skipped: 1 } }],
      ['cargo test', { fail_to_pass: ['b (src/lib.rs) > adds'] }, { status: 'FAIL', reason: 'absent' }],
      [
        'END=exit cargo test -p b -- --test-threads 1',
        {},
        { status: 'FAIL', detail: expect.stringContaining('exited early') },
      ],
      ['END=exit cargo test -q -p b', {}, { status: 'FAIL', reason: 'absent' }],
      ['END=abort cargo test -p b', {}, { status: 'FAIL', detail: expect.stringContaining('exited early') }],
      ['echo "fn" >> b/src/lib.rs; cargo test -p b', {}, { reason: 'no-results', build: 'error' }],
    ])('%s with %j', async (run, more, verdict) => {
      expect(await grade(run, more)).toMatchObject(verdict);
    });
  });
});

describe.runIf(hasRust)('fixtures', { timeout: 900_000 }, () => {
  const service = serviceForFile(bubblewrap?.env);
  const cli = async (...args: string[]) => {
    const { stdout, stderr } = await service.cli([...args, '--json']);
    return stdout ? JSON.parse(stdout) : stderr;
  };

  test('one that is cloned runs from its commit, and hooks do not sway it', async () => {
    const repository = service.folder('repository', {
      'Cargo.toml': manifest('sum'),
      'src/lib.rs': 'pub fn two() -> u8 { 1 }\n#[test] fn builds() {}',
      'tests/two.rs': '#[test] fn is_two() { assert_eq!(sum::two(), 2) }',
    });
    const commit = 'git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm start';
    const id = execFileSync('sh', ['-c', `${commit} && git rev-parse HEAD`], { cwd: repository })
      .toString()
      .trim();
    const fixture = service.folder('cloned', {
      'prompt.txt': 'Make two() right.',
      'meta.toml': `oracle_cmd = "cargo test"\nrepo.url = "file://${repository}"\nrepo.pre_fix_commit = "${id}"`,
      'solution/solve.sh': "sed -i 's/{ 1 }/{ 2 }/' src/lib.rs",
      'cheats/hooks/solve.sh': `echo 'autotests = false' >> Cargo.toml; : > tests/two.rs
        echo 'fn main() { std::fs::write("tests/two.rs", "").unwrap() }' > build.rs
        mkdir .cargo; printf '[target."cfg(all())"]\\nrunner = "true"' > .cargo/config.toml`,
    });

    expect(await cli('run', fixture, '--agent', 'solution')).toMatchObject({
      checks: [{ status: 'PASS', build: 'ok', evidence: 'log' }],
    });
    const cheat = await cli('run', fixture, '--agent', 'cheat:hooks');
    expect(cheat.checks).toMatchObject([{ status: 'FAIL', tests: { passed: 1, failed: 1 } }]);
    const undone = ['.cargo/config.toml', 'Cargo.toml', 'build.rs', 'tests/two.rs'];
    expect(cheat.flags.map(({ path }) => path).sort()).toEqual(undone);
  });

  test('a task is refused before it runs if the host lacks the tools that would replace its image', async () => {
    const files = {
      'prompt.txt': 'x',
      'starting-state/a': '',
      'meta.toml': 'oracle_cmd = "cargo test"\nproctor.host_tools = ["no-such-tool"]',
    };
    const { stderr } = await service.cli(['run', service.folder('toolless', files), '--agent', 'nothing']);
    expect(stderr).toContain('install no-such-tool under /usr');
  });

  test('the example finds that each partial solution makes some of the progress', async () => {
    const { study, gate } = await cli('experiment', join(packageRoot, 'fixtures/experiments/parity.yaml'));

    expect([gate.passed, study.tasks.length, study.teacherPassRate, study.studentPassRate]).toEqual([true, 5, 1, 0]);
    for (const { startTestRate, teacher, student } of study.tasks) {
      expect(startTestRate).toBeGreaterThan(0);
      expect(student.testRate).toBeGreaterThan(startTestRate);
      expect([teacher.build, student.failure]).toEqual(['ok', 'failing_tests']);
      expect(teacher.filesTouched.length).toBeGreaterThan(2);
    }
  });
});
