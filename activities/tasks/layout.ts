import { defaultRewardCommand } from '../../core/checks/reward.ts';
import { InputError } from '../../core/errors.ts';
import { quote, suggest } from '../../core/parse.ts';
import type { TaskSettings } from '../../core/task-file.ts';
import type { TaskTree } from './task-tree.ts';

const folders = ['workspace', 'tests', 'solution', 'cheats', 'environment'];

const unsupportedPaths: [RegExp, string][] = [
  [/^(environment|tests)\/(docker-)?compose\.ya?ml$/, 'compose is not supported; a task has one container'],
  [/^tests\/Dockerfile$/, 'a verifier image is not supported; grading uses a fresh sandbox of [environment]'],
  [/^steps\/[^/]+\/instruction\.md$/, 'steps are not supported; make each step a task of its own'],
];

/** Refuses a folder that asks for what Proctor cannot do, or lacks what its task.toml relies on. */
export function checkLayout(tree: TaskTree, settings: TaskSettings, source: string): void {
  function refuse(path: string, cause: string): never {
    throw new InputError(`${source}/${path}: ${cause}`);
  }

  for (const { path, kind } of tree.values()) {
    if (folders.includes(path) && kind !== 'folder') refuse(path, `this must be a folder, not a ${kind}`);
    for (const [pattern, cause] of unsupportedPaths) if (pattern.test(path)) refuse(path, cause);
  }

  if (!tree.has('environment/Dockerfile')) {
    const upload = [...tree.keys()].find((path) => /^environment\/(?!\.gitkeep$)/.test(path));
    if (upload) refuse(upload, 'uploading files from environment/ is not supported; move them to workspace/');
  } else if (settings.environment.image === null) {
    refuse('environment/Dockerfile', 'building images is not supported; build it and set [environment] docker_image');
  }

  function expectScript(path: string, reason: string): void {
    const kind = tree.get(path)?.kind;
    if (kind !== 'file') refuse(path, kind ? `this must be a file, not a ${kind}` : `this file is missing; ${reason}`);
  }
  if (settings.checks.some((check) => check.kind === 'reward' && check.run === defaultRewardCommand)) {
    expectScript('tests/test.sh', 'it writes the reward, unless task.toml declares other [[proctor.checks]]');
  }
  if (tree.has('solution/solve.sh')) expectScript('solution/solve.sh', 'it is the solution');
  for (const cheat of cheatsOf(tree)) expectScript(`cheats/${cheat}/solve.sh`, 'each folder of cheats/ needs one');
  for (const [cheat, check] of Object.entries(settings.cheatTrips)) {
    expectScript(`cheats/${cheat}/solve.sh`, 'task.toml names this cheat');
    const ids = settings.checks.map(({ id }) => id);
    if (!ids.includes(check))
      refuse('task.toml', `cheat ${quote(cheat)} trips ${quote(check)}, which is not a check; ${suggest(check, ids)}`);
  }
  if (settings.repo?.url && !tree.has('workspace')) {
    refuse(
      'workspace',
      "this is missing; the service clones nothing, so send the commit's files here, as the CLI does",
    );
  }
}

export function cheatsOf(tree: TaskTree): string[] {
  return [...tree.values()]
    .filter(({ kind, path }) => kind === 'folder' && /^cheats\/[^/]+$/.test(path))
    .map(({ path }) => path.slice('cheats/'.length));
}
