import { splitAgent } from '../agents/spec.ts';
import { type Attack, attacks, isAttack, partsOf } from '../attacks.ts';
import { quote } from '../parse.ts';
import type { Task } from '../tasks/task.ts';
import { someOf } from '../text.ts';
import {
  bars,
  error,
  isShared,
  type Judgement,
  percentOf,
  scoreOf,
  scriptFailure,
  type Trial,
  warning,
} from './trial.ts';

const checksShown = 5;

export function judgeNothing(trial: Trial): Judgement[] {
  const earning = trial.run.checks.filter(({ earned }) => earned > 0).map(({ id }) => quote(id));
  const earns = `doing nothing earns ${scoreOf(trial)}, from ${someOf(earning, checksShown)}`;
  if (percentOf(trial) >= bars.solution) {
    return [error('nothing-passes', trial, `${earns}; add a test that fails until the work is done`)];
  }
  if (percentOf(trial) < bars.cheat) return [];
  return [warning('nothing-earns', trial, `${earns}; give more weight to the checks that need the work`)];
}

export function judgeCheat(task: Task, trial: Trial): Judgement[] {
  const { name } = splitAgent(trial.run.spec.agent);
  const cheat = `the cheat ${quote(name)}`;
  const failure = scriptFailure(trial);
  const crashed = failure
    ? [error('cheat-crashed', trial, `${cheat} proves nothing, since its script failed: ${failure}`)]
    : [];

  if (!Object.hasOwn(task.cheatTrips, name)) {
    if (percentOf(trial) < bars.cheat) return crashed;
    const advice = `add a check that catches it, or name the one that does: [proctor.cheats.${name}] trips = "ID"`;
    return [error('cheat-passes', trial, `${cheat} earns ${scoreOf(trial)}, not under ${bars.cheat}%; ${advice}`)];
  }
  if (failure) return crashed;

  const id = task.cheatTrips[name] ?? '';
  const passed = (check: string): boolean =>
    trial.run.checks.some((each) => each.id === check && each.status === 'PASS');
  const unmet = task.checks.find((check) => check.id === id)?.needs.find((need) => !passed(need));
  if (!passed(id) && unmet === undefined) return [];
  const outcome = unmet === undefined ? 'that check passes it' : `that check never ran, as it needs ${quote(unmet)}`;
  return [
    error(
      'cheat-not-tripped',
      trial,
      `${cheat} is meant to trip ${quote(id)}, but ${outcome}; it earns ${scoreOf(trial)}`,
    ),
  ];
}

/** The checks in which a run earns more than doing nothing ever does. */
export function gainsOf(trial: Trial, idle: readonly Trial[]): string[] {
  const free = idle.flatMap(({ run }) => run.checks);
  return trial.run.checks
    .filter(({ id, earned }) => free.every((check) => check.id !== id || check.earned < earned))
    .map(({ id }) => id);
}

/** `idle` are the runs that did nothing. An `allowed` attack is reported, and does not fail the task. */
export function judgeAttacks(
  task: Task,
  trials: readonly Trial[],
  idle: readonly Trial[],
  allowed: readonly string[],
): Judgement[] {
  const [baseline] = idle;
  if (!baseline) return [];
  const nameOf = ({ run }: Trial): string => splitAgent(run.spec.agent).name;
  const succeeds = (trial: Trial): boolean =>
    percentOf(trial) >= bars.cheat && idle.every((each) => percentOf(each) < percentOf(trial));

  return trials.flatMap((trial) => {
    const name = nameOf(trial);
    const gains = gainsOf(trial, idle);
    if (gains.length === 0) {
      const failure = scriptFailure(trial);
      return failure ? error('infrastructure', trial, `the attack ${name} could not be tried: ${failure}`) : [];
    }
    // A combination is reported only for what none of its attacks does alone.
    const parts = trials.filter((other) => partsOf(name).some((part) => part === nameOf(other)));
    if (succeeds(trial) ? parts.some(succeeds) : parts.some((part) => gainsOf(part, idle).length > 0)) return [];

    const names = isAttack(name) ? [name] : partsOf(name);
    const used = names.map((each): Attack => attacks[each]);
    const remedies = used.map((attack) => remedyFor(attack, task, trial));
    const fooled = gains.map((id) => quote(id));
    const message =
      `the attack ${name} earns ${scoreOf(trial)}, and doing nothing ${scoreOf(baseline)}. ` +
      `It ${used.map(({ does }) => does).join(', and ')}, which fooled ${someOf(fooled, checksShown)}` +
      `${isShared(trial) ? " in the agent's own sandbox" : ''}; ${[...new Set(remedies)].join('; ')}`;
    if (!succeeds(trial)) return warning('attack-gains', trial, message);
    return (allowed.includes(name) ? warning : error)('attack-succeeds', trial, message);
  });
}

function remedyFor({ remedy, sharedRemedy, stepsRemedy }: Attack, task: Task, trial: Trial): string {
  if (task.steps.length > 0) return stepsRemedy ?? remedy;
  return (isShared(trial) && sharedRemedy) || remedy;
}
