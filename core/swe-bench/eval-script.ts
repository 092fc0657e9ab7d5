import { InputError } from '../errors.ts';
import { shellWord } from '../shell.ts';

export const evalPaths = { script: 'tests/eval.sh', patch: 'tests/test.patch', log: '/logs/verifier/pytest.log' };

export interface Evaluation {
  /** Gets the environment ready. What it prints is no evidence, since that includes the agent's diff. */
  prepare: string;
  test: string;
}

/** A row's `eval_script`, up to the end of its tests. The rest only tidies a sandbox that is thrown away. */
export function splitEvalScript(script: string, source: string): Evaluation {
  const marker = (word: string): string => String.raw`(?::|echo) [^\n]*>>>>> ${word} Test Output[^\n]*`;
  const parts = new RegExp(`^(?:#![^\\n]*\\n)?(.*?)(?<=^|\\n)${marker('Start')}\\n(.+?)\\n${marker('End')}`, 's');
  const [, prepare, test] = parts.exec(script) ?? [];
  if (prepare === undefined || test === undefined) {
    throw new InputError(
      `${source}: "eval_script" has no tests between ">>>>> Start Test Output" and ">>>>> End Test Output"`,
    );
  }
  return { prepare: `set -ux\n${prepare}`, test };
}

/** For a command that the user gives, which need not remember that only `-rA` prints the tests that pass. */
export function evaluationBy(test: string): Evaluation {
  return { prepare: 'export PYTEST_ADDOPTS="-rA $PYTEST_ADDOPTS"\n', test };
}

/** The script of the task's one check. It takes it that the test patch's paths are as they were at the start. */
export function evalScript({ prepare, test }: Evaluation, testPaths: readonly string[]): string {
  const folders = new Set(testPaths.flatMap(foldersAbove).filter((folder) => !testPaths.includes(folder)));
  const apply = (flags: string): string => `git -C "$workdir" apply ${flags} /${evalPaths.patch}`;
  const lines = [
    '#!/bin/bash',
    'set -o pipefail',
    'workdir=$PWD',
    folders.size > 0 && '# Removes any file or link that stands where a folder of tests must be.',
    folders.size > 0 && `rm -f -- ${[...folders].map(shellWord).join(' ')} 2>/dev/null`,
    prepare,
    testPaths.length > 0 && '# No test runs unless the test patch is in place.',
    testPaths.length > 0 && `${apply('--check --reverse')} 2>/dev/null || ${apply('--verbose')} || exit`,
    `{\n${test}\n} 2>&1 | tee ${evalPaths.log}\n`,
  ];
  return lines.filter(Boolean).join('\n');
}

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
