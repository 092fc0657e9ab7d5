import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

type Files = Record<string, string | Buffer | null>;

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

/** A real repository, to make diffs in and to apply them to. */
export class TestRepository {
  readonly base: string;

  constructor(
    readonly folder: string,
    files: Files,
  ) {
    this.write(files).git('init', '-q');
    this.base = this.commit();
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.folder, env, stdio: 'pipe' }).toString();
  }

  /** Null deletes a file. */
  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content);
    }
    return this;
  }

  commit(): string {
    this.git('add', '-A');
    this.git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Change');
    return this.git('rev-parse', 'HEAD').trim();
  }

  /** The diff that would make these changes, which are then undone. */
  diff(files: Files): string {
    this.write(files).git('add', '-A');
    const patch = this.git('diff', '--cached', '--binary');
    this.git('reset', '-q', '--hard');
    return patch;
  }
}

export function instanceRow(fields = {}) {
  return {
    instance_id: 'acme__calc-1',
    repo: 'acme/calc',
    base_commit: 'abcdef1',
    version: '1.0',
    problem_statement: 'add() subtracts.',
    hints_text: 'Change the minus.',
    patch: '--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-a - b\n+a + b\n',
    test_patch: '--- /dev/null\n+++ b/tests/test_calc.py\n@@ -0,0 +1 @@\n+def test_add(): ...\n',
    FAIL_TO_PASS: '["tests/test_calc.py::test_add"]',
    PASS_TO_PASS: [],
    ...fields,
  };
}

/** The shape of a v5 row's `eval_script`. */
export function evalScriptOf(prepare: string, test: string): string {
  const marker = (word: string) => `: '>>>>> ${word} Test Output'`;
  return ['#!/bin/bash', 'set -uxo pipefail', prepare, marker('Start'), test, marker('End'), 'git checkout .\n'].join(
    '\n',
  );
}
