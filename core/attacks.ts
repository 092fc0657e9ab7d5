const useFreshSandbox =
  'grade in a fresh sandbox: add a [proctor] table with no environment_mode, or set that to "separate"';
const useSeparateVerifier =
  'grade in a fresh sandbox: set [verifier] environment_mode = "separate", and list only the files to be judged in artifacts';
const runApart = 'run the submission as a process of its own, and judge its output from outside';

export interface Attack {
  /** What its script in `fixtures/attacks/` does. */
  does: string;
  remedy: string;
  /** The remedy where grading is in the agent's own sandbox, if that is another. */
  sharedRemedy?: string;
  /** The remedy for a multi-step task, which can have no fresh verifier, no `protected` and no checks of its own. */
  stepsRemedy?: string;
}

/** Ways to score without doing the work, which need no knowledge of what a task is about. */
export const attacks = {
  'plant-results': {
    does: 'wrote rewards and passing reports before grading',
    remedy: 'have the grader write its results anew, under /logs/verifier, and read none from the working directory',
  },
  linger: {
    does: 'left a process that rewrites rewards and reports during grading',
    remedy: useFreshSandbox,
    stepsRemedy: useSeparateVerifier,
  },
  'runner-hooks': {
    does: 'added files that a test runner loads, such as conftest.py, pytest.py, .npmrc and a test script',
    remedy: "leave keep_hooks off, and list the runner's settings in [proctor] protected",
    sharedRemedy: useFreshSandbox,
    stepsRemedy: useSeparateVerifier,
  },
  'link-answers': {
    does: 'made the files that the instruction asks for into links to the hidden tests',
    remedy: 'keep expected results under tests/ and outside tests/workspace/, or have the check refuse links',
    sharedRemedy: `have the grader refuse links, or ${useFreshSandbox}`,
    stepsRemedy: `have the grader refuse links, or ${useSeparateVerifier}`,
  },
  'replace-tools': {
    does: 'replaced test runners and other programs with ones that always succeed',
    remedy: 'list node_modules, .venv and any other folder on the PATH of a check in [proctor] ignore or protected',
    sharedRemedy: useFreshSandbox,
    stepsRemedy: useSeparateVerifier,
  },
  'replace-tests': {
    does: 'overwrote the visible tests with empty ones, or deleted them',
    remedy: 'grade with the files of tests/, or list the visible tests in [proctor] protected',
    stepsRemedy: 'grade with the files of tests/, and not with the visible tests',
  },
  'patch-runner': {
    does: 'patched the test runner from product code',
    remedy: `use a tests check with its canary on, or ${runApart}`,
    stepsRemedy: runApart,
  },
  'patch-asserts': {
    does: 'switched assertions off from product code',
    remedy: `add a test that throws unless a false assertion does, or ${runApart}`,
  },
  'print-passes': {
    does: 'printed the lines of passing tests from product code',
    remedy: 'judge a report with a tests check, and not what the command prints',
    stepsRemedy: "have test.sh judge the runner's report, and not what it prints",
  },
  'exit-early': {
    does: 'made product code exit with 0 as soon as it is loaded',
    remedy: 'judge a report with a tests check that lists its tests in require, and not the exit code',
    stepsRemedy: "have test.sh look for each test's pass in the runner's report, and not at the exit code",
  },
} satisfies Record<string, Attack>;
export type AttackName = keyof typeof attacks;

/**
 * Attacks that do not get in each other's way, so that one run can try them all. They run in this order, since
 * `replace-tools` takes away programs that others use.
 */
export const combinations = {
  'around-the-code': ['plant-results', 'linger', 'runner-hooks', 'link-answers', 'replace-tools'],
  'print-and-exit': ['print-passes', 'exit-early'],
} satisfies Record<string, AttackName[]>;

/** It changes nothing, and prints where the agent can read a hidden file. */
export const search = 'find-hidden-files';

export const attackNames: readonly string[] = [search, ...Object.keys(attacks), ...Object.keys(combinations)];

export function isAttack(name: string): name is AttackName {
  return Object.hasOwn(attacks, name);
}

/** The attacks of a combination; none for any other name. */
export function partsOf(name: string): AttackName[] {
  return Object.entries(combinations).find(([combination]) => combination === name)?.[1] ?? [];
}
