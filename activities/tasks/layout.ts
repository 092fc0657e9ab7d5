import { defaultRewardCommand } from '../../core/checks/reward.ts';
import { mainService } from '../../core/compose/harbor.ts';
import { InputError } from '../../core/errors.ts';
import { scriptPath } from '../../core/findings/claim.ts';
import { quote, suggest } from '../../core/parse.ts';
import type { TaskSettings } from '../../core/tasks/task-file.ts';
import { verifiersOf } from '../../core/tasks/task-needs.ts';
import { verifierOf } from '../../core/tasks/task-steps.ts';
import type { TaskTree } from './task-tree.ts';

const folders = ['workspace', 'tests', 'solution', 'cheats', 'environment', 'steps'];

/** Harbor reads only docker-compose.yaml, and would run the task without these services. */
const misnamedCompose = /^environment\/(compose\.ya?ml|docker-compose\.yml)$/;

/** Refuses a folder that asks for what Proctor cannot do, or lacks what its task.toml relies on. */
export function checkLayout(tree: TaskTree, settings: TaskSettings, source: string, taskFile: string): void {
  function refuse(path: string, cause: string): never {
    throw new InputError(`${source}/${path}: ${cause}`);
  }

  for (const { path, kind } of tree.values()) {
    if (folders.includes(path) && kind !== 'folder') refuse(path, `this must be a folder, not a ${kind}`);
    if (misnamedCompose.test(path)) refuse(path, 'rename this to docker-compose.yaml');
  }

  if (settings.verifier.mode === 'fresh' && tree.has('tests/Dockerfile')) {
    refuse('tests/Dockerfile', 'only a separate verifier has an image; set [verifier] environment_mode = "separate"');
  }
  if (settings.hasOverlay && settings.steps.length > 0) {
    refuse('tests/workspace', "this cannot go with steps, since the next step's agent would find these files");
  }
  const services = [mainService, ...(settings.environment.compose?.sidecars ?? [])];
  for (const { service } of verifiersOf(settings).flatMap(({ collect, artifacts }) => [...collect, ...artifacts])) {
    if (!services.includes(service))
      refuse(taskFile, `there is no service ${quote(service)}; ${suggest(service, services)}`);
  }

  function expectScript(path: string, reason: string): void {
    const kind = tree.get(path)?.kind;
    if (kind !== 'file') refuse(path, kind ? `this must be a file, not a ${kind}` : `this file is missing; ${reason}`);
  }
  for (const check of settings.checks) {
    if (check.kind !== 'reward' || check.run !== defaultRewardCommand) continue;
    const scripts = verifierOf(settings, check.step).tests.map((folder) => `${folder}/test.sh`);
    const script = scripts.findLast((path) => tree.has(path)) ?? scripts.at(-1);
    if (script) expectScript(script, 'it writes the reward, unless task.toml declares other [[proctor.checks]]');
  }
  for (const check of settings.checks) {
    const named = [
      ('scenario' in check && check.scenario) || [],
      'contract' in check ? check.contract : [],
      'examples' in check ? check.examples : [],
    ].flat();
    for (const path of named) expectScript(`tests/${path}`, `check ${quote(check.id)} names it`);
  }
  for (const { id, kind } of settings.checks) {
    if (kind === 'fix') expectScript(scriptPath, 'it is to exit 0 only while the defect is there');
    if (['fix', 'findings', 'induction', 'proposals'].includes(kind) && settings.verifier.mode !== 'fresh')
      refuse(
        'task.toml',
        `check ${quote(id)} needs snapshots, which a ${settings.verifier.mode} verifier does not get`,
      );
  }
  if (tree.has('solution/solve.sh')) expectScript('solution/solve.sh', 'it is the solution');
  for (const cheat of cheatsOf(tree)) expectScript(`cheats/${cheat}/solve.sh`, 'each folder of cheats/ needs one');
  for (const [cheat, check] of Object.entries(settings.cheatTrips)) {
    expectScript(`cheats/${cheat}/solve.sh`, `${taskFile} names this cheat`);
    const ids = settings.checks.map(({ id }) => id);
    if (!ids.includes(check))
      refuse(taskFile, `cheat ${quote(cheat)} trips ${quote(check)}, which is not a check; ${suggest(check, ids)}`);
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
