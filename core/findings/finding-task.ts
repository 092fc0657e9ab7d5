import type { TreeEntry } from '../file-tree.ts';
import type { Recipe } from '../from-commit/commit-task.ts';
import { conventionsOf } from '../from-commit/conventions.ts';
import { globMatcher } from '../globs.ts';
import { paragraphs } from '../text.ts';
import { textFile } from '../text-files.ts';
import { type Claim, scriptPath } from './claim.ts';

/** A commit in which to look for defects, and how to work with it. */
export interface Ground {
  repo: { url: string; commit: string };
  /** All of the commit's. */
  paths: readonly string[];
  recipe: Recipe;
  repeats: number;
  scriptTimeout?: number | undefined;
}

interface Folder {
  settings: Record<string, unknown>;
  files: TreeEntry[];
}

/** The task in which a reviewer looks for defects. */
export function huntTaskOf(ground: Ground, focus: string | undefined): Folder {
  const instruction = paragraphs(
    'Find defects in the project in the working directory, and report each one separately. The most serious come first.',
    `Look in its source, and not in its tests or their settings. The tests pass over these defects, and are run with: ${ground.recipe.test}`,
    focus && `Concentrate on this: ${focus}`,
  );
  return {
    settings: settingsOf(ground, { id: 'claims', kind: 'findings' }),
    files: [textFile('instruction.md', `${instruction}\n`)],
  };
}

/** The task in which an agent fixes one. */
export function findingTaskOf(
  ground: Ground,
  { description, severity, script }: Omit<Claim, 'files'>,
  metadata?: Record<string, unknown>,
): Folder {
  const { test, report, timeout, testFiles } = ground.recipe;
  const check = { id: 'fixed', kind: 'fix', severity, run: test, report, timeout_sec: timeout, test_files: testFiles };
  const instruction = paragraphs(
    'Fix this defect, and keep everything else working.',
    description.trim(),
    `The project's tests are run with: ${test}`,
  );
  return {
    settings: { metadata, ...settingsOf(ground, check) },
    files: [textFile('instruction.md', `${instruction}\n`), textFile(scriptPath, `${script.trimEnd()}\n`, 0o755)],
  };
}

/** A defect that lies only in files which are put back before grading could never be closed. */
export function isInSuite({ paths, recipe }: Ground, { files }: Pick<Claim, 'files'>): boolean {
  const { tests, settings } = conventionsOf(paths, recipe);
  return files.every(globMatcher([...tests, ...settings]));
}

function settingsOf({ repo, paths, recipe, repeats, scriptTimeout }: Ground, check: object): Folder['settings'] {
  return {
    environment: recipe.image && { docker_image: recipe.image },
    proctor: {
      setup: recipe.setup,
      setup_timeout_sec: recipe.setupTimeout,
      ignore: [...new Set([...conventionsOf(paths, recipe).installed, ...(recipe.ignore ?? [])])],
      repo,
      setup_env: recipe.setupEnv,
      checks: [{ ...check, repeats, script_timeout_sec: scriptTimeout }],
    },
  };
}
