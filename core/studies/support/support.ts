import { InputError } from '../../errors.ts';
import { quote } from '../../parse.ts';
import type { Study, StudyArm } from '../study.ts';
import { analyse } from './analyse.ts';
import { fewestSamples, isInSupport } from './labels.ts';
import { groupOf, observe, type SupportFacts } from './observe.ts';
import { render } from './render.ts';
import type { SupportFindings, SupportOptions } from './shapes.ts';

/** Did training unlock new tasks, or only sharpen old ones? */
export const support: Study<SupportOptions, SupportFacts, SupportFindings> = {
  measures: [],
  observe,
  groupOf,
  analyse,
  render,

  check(options, arms, tasks, repeats) {
    const unfit = tasks.find(({ checks }) => checks.filter(({ kind }) => kind === 'induction').length !== 1);
    if (unfit)
      refuse(
        `task ${quote(unfit.name)} needs one check of the kind "induction"; make tasks with: proctor tasks induction`,
      );
    for (const arm of arms) checkArm(options, arm, repeats);
  },

  caveats: (arms) => [
    ...arms.flatMap(({ name, spec }) =>
      spec.sampling?.temperature === 0
        ? `Arm ${quote(name)} has a temperature of 0, so its candidates will hardly differ.`
        : [],
    ),
    ...(new Set(arms.map(({ spec }) => spec.samples)).size > 1
      ? ['The arms draw different numbers of candidates, so a rare solution is likelier to show in one.']
      : []),
    ...(arms.some(({ spec }) => spec.reward) && arms.every(({ spec }) => spec.reward !== 'random')
      ? ['No arm has the random reward, so gains cannot be told from what any training would give.']
      : []),
  ],
};

function checkArm(
  { epsilon, k = [] }: SupportOptions,
  { name, spec: { agent, samples } }: StudyArm,
  repeats: number,
): void {
  const arm = `arm ${quote(name)}`;
  if (agent !== 'sample' || !samples) refuse(`${arm} needs the agent "sample", and a number of "samples"`);
  const n = samples * repeats;
  const has = `${arm} has ${n} for each task (samples × repeats)`;
  if (n < fewestSamples(epsilon))
    refuse(
      `at epsilon ${epsilon}, an unsolved task counts as in with fewer than ${fewestSamples(epsilon)} candidates, and ${has}`,
    );
  if (!isInSupport({ count: n, total: n }, epsilon))
    refuse(`at epsilon ${epsilon}, even a task that is always solved counts as out, since ${has}`);
  const beyond = k.find((size) => size > n);
  if (beyond) refuse(`pass@${beyond} needs ${beyond} candidates, and ${has}`);
}

function refuse(cause: string): never {
  throw new InputError(`experiment: study: ${cause}`);
}
