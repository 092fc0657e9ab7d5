import { quote } from '../parse.ts';
import type { Task } from '../tasks/task.ts';
import { verifierOf } from '../tasks/task-steps.ts';
import { someOf } from '../text.ts';
import { failedDownloadIn, refusedConnectionIn } from './symptoms.ts';
import {
  bars,
  error,
  failedChecks,
  type Judgement,
  percentOf,
  scoreOf,
  scriptFailure,
  scriptOutputs,
  type Trial,
  warning,
} from './trial.ts';

const shareTheSandbox =
  'if the task is to leave a server running or files elsewhere, set [verifier] environment_mode = "shared"';

/** `diff` is what the solution changed in the working directory. */
export function judgeSolution(task: Task, trials: readonly Trial[], diff: string | null): Judgement[] {
  if (!task.hasSolution) {
    return [
      error(
        'no-solution',
        null,
        'there is no solution/solve.sh, so nothing shows that the task can be solved; add one',
      ),
    ];
  }
  const [worst] = trials.toSorted((a, b) => percentOf(a) - percentOf(b));
  if (!worst) return [];

  const found: Judgement[] = [];
  const misses = trials.filter((trial) => percentOf(trial) < bars.solution).length;
  const failure = scriptFailure(worst);
  if (misses > 0) {
    const [code, cause] = diagnose(task, worst, diff);
    const result = `the solution is under ${bars.solution}% in ${misses} of ${trials.length} runs, at worst ${scoreOf(worst)}`;
    found.push(error(code, worst, `${result}: ${cause}`));
  } else if (failure) {
    found.push(warning('solution-script', worst, `the solution scores, but its script failed: ${failure}`));
  }
  const { limitsEnforced, unenforced } = worst.run.provenance;
  const loose = [...(limitsEnforced ? [] : ['memory_mb', 'cpus']), ...unenforced];
  if (loose.length > 0) {
    const message = `this sandbox does not enforce ${loose.join(', ')}, so the solution may fail in one that does`;
    found.push(warning('limits-unenforced', worst, message));
  }
  return found;
}

/** The most particular cause that the run shows. */
function diagnose(task: Task, trial: Trial, diff: string | null): [Judgement['code'], string] {
  const failed = failedChecks(trial);
  const { backend, network, verifier, workdir } = trial.run.provenance;
  const isOffline = ({ id }: { id: string }): boolean =>
    backend !== 'docker' || verifierOf(task, task.checks.find((check) => check.id === id)?.step).network === 'none';
  const offlineAdvice = 'put the tool in the image or install it in [proctor] setup';

  for (const { id, output } of failed.filter(isOffline)) {
    const line = failedDownloadIn(output);
    if (!line) continue;
    const cause = `check ${quote(id)} tries to download with the network off (${quote(line, 200)})`;
    return ['grader-needs-network', `${cause}. That is the grader's fault, and no agent could pass; ${offlineAdvice}`];
  }

  const failure = scriptFailure(trial);
  if (failure) {
    const advice =
      !network && scriptOutputs(trial).some(failedDownloadIn) ? `; it has no network, so ${offlineAdvice}` : '';
    return ['solution-fails', `its script failed: ${failure}${advice}`];
  }

  const details = someOf(
    failed.map(({ id, detail }) => `check ${quote(id)} (${detail})`),
    3,
  );
  const unreached = failed.find(({ output }) => refusedConnectionIn(output));
  const missing = failed.find(({ output }) => isMissingOutside(output, workdir ?? '/app'));
  const sign =
    (unreached && `check ${quote(unreached.id)} finds no server listening`) ??
    (missing && `check ${quote(missing.id)} misses a file outside the working directory`) ??
    (diff === '' && 'the solution changes nothing in the working directory');
  if (sign && verifier !== 'shared') {
    const carried = verifier === 'fresh' ? 'the working directory' : 'the declared artifacts';
    return [
      'outside-state',
      `${sign}, and grading is in a fresh sandbox that gets only ${carried}; ${shareTheSandbox}. It fails ${details}`,
    ];
  }

  const skipping = failed.find(({ reason }) => reason === 'skipped');
  if (skipping) {
    const advice = 'a skipped test never passes, so give the task the processors, memory or tools that it asks for';
    return ['tests-skipped', `check ${quote(skipping.id)} (${skipping.detail}); ${advice}`];
  }
  const silent = failed.find(({ reason, detail }) => reason === 'no-results' || detail.startsWith('no reward:'));
  if (silent) {
    const advice = 'its command has to run tests and write their results, or every agent will seem to fail';
    return ['no-results', `check ${quote(silent.id)} (${silent.detail}); ${advice}`];
  }
  return ['solution-fails', `it fails ${details}`];
}

function isMissingOutside(output: string, workdir: string): boolean {
  const paths = output
    .split('\n')
    .filter((line) => /no such file or directory/i.test(line.slice(0, 500)) && !/^\S*(ba)?sh: /.test(line))
    .flatMap((line) => /(?<=^|[\s'"])\/[^\s'":]+/.exec(line)?.[0] ?? []);
  return paths.some((path) => ![workdir, '/tests', '/logs'].some((folder) => `${path}/`.startsWith(`${folder}/`)));
}
