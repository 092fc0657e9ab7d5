import { below, type TreeEntry } from '../file-tree.ts';
import { shellWord } from '../shell.ts';
import { textFile } from '../text-files.ts';
import type { Commands } from './conventions.ts';
import { solutionOf } from './solution.ts';
import type { SplitCommit } from './split-commit.ts';
import type { TestLists } from './test-lists.ts';

/** What the user says of all the commits. */
export interface Recipe extends Commands {
  image?: string;
  /** Where the test command writes reports by itself. */
  report?: string;
  timeout?: number;
  setupEnv?: Record<string, string>;
  setupTimeout?: number;
}

export interface CommitTask {
  repo: { url: string; commit: string };
  split: SplitCommit;
  recipe: Recipe;
  /** The scripts that get reports from test runners. */
  reporting: readonly TreeEntry[];
  instruction: string;
  metadata?: Record<string, unknown>;
  /** Not known until the tests have been run. */
  lists?: TestLists;
}

const reports = '/logs/verifier/reports';

/** The task.toml and the other files of a commit's task. */
export function taskOf(task: CommitTask): { settings: Record<string, unknown>; files: TreeEntry[] } {
  const { repo, split, recipe, reporting, instruction, metadata, lists } = task;
  const check = {
    id: 'tests',
    kind: 'tests',
    run: commandOf(split, recipe),
    report: reportedRun(recipe.test, recipe.report).report,
    timeout_sec: recipe.timeout,
    fail_to_pass: lists?.failToPass,
    pass_to_pass: lists?.passToPass,
  };
  const proctor = {
    setup: recipe.setup,
    setup_timeout_sec: recipe.setupTimeout,
    ignore: split.ignore,
    protected: split.protected,
    repo,
    setup_env: recipe.setupEnv,
    checks: [check],
  };
  const hidden = split.hidden.flatMap(({ after }) => after ?? []);
  return {
    settings: { metadata, environment: recipe.image && { docker_image: recipe.image }, proctor },
    files: [
      textFile('instruction.md', `${instruction}\n`),
      ...below('tests/workspace', hidden),
      ...below('tests/reporting', recipe.report ? [] : reporting),
      ...below('solution', solutionOf(split.source)),
    ],
  };
}

/** Hidden files can only add and replace, so the command itself removes the tests that the commit did. */
function commandOf({ hidden }: SplitCommit, { test, report }: Recipe): string {
  const isReplaced = (path: string): boolean =>
    hidden.some((other) => other.after && (other.path.startsWith(`${path}/`) || path.startsWith(`${other.path}/`)));
  const removed = hidden.filter(({ path, after }) => !after && !isReplaced(path));
  return [...removed.map(({ path }) => `rm -rf ${shellWord(`./${path}`)}`), reportedRun(test, report).run].join('\n');
}

/** A test command that leaves reports. Unless it writes its own, it needs the scripts in /tests/reporting. */
export function reportedRun(test: string, report: string | undefined): { run: string; report: string } {
  if (report) return { run: test, report };
  return { run: `sh /tests/reporting/run.sh ${reports} ${shellWord(test)}`, report: `${reports}/*.xml` };
}
