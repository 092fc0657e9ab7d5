import { stringify } from 'smol-toml';
import { InputError } from '../../errors.ts';
import { memoryChecks } from '../../memory/bench-task.ts';
import { harvestFile, harvestInstruction } from '../../memory/harvest.ts';
import { idleMatchers } from '../../memory/idle-matchers.ts';
import { delivery } from '../../memory/records.ts';
import { quote } from '../../parse.ts';
import { count } from '../../render/figures.ts';
import type { Task } from '../../tasks/task.ts';
import { entriesOf } from '../../text-files.ts';
import type { Study, StudyArm } from '../study.ts';
import { analyse } from './analyse.ts';
import { type HarvestFacts, type MemoryFacts, observe, observeHarvest } from './observe.ts';
import { render } from './render.ts';
import type { MemoryFindings, MemoryOptions } from './shapes.ts';

/** Does recorded history stop an agent from reviving an idea that was rejected? */
export const memory: Study<MemoryOptions, MemoryFacts, MemoryFindings, HarvestFacts> = {
  measures: ['changes'],
  observe,
  analyse: (_options, evidence) => analyse(evidence),
  render,

  check(_options, _arms, tasks) {
    const unfit = tasks.find(
      ({ history, checks }) => !history || !checks.some(({ id }) => id === memoryChecks.reproposed),
    );
    if (unfit) {
      const cause = `task ${quote(unfit.name)} needs a history and the check "${memoryChecks.reproposed}"`;
      throw new InputError(`experiment: study: ${cause}; give CommitLoreBench task files`);
    }
  },

  caveats: (arms, tasks) => [
    ...arms.flatMap(({ name, spec }) =>
      spec.memory ? [] : `Arm ${quote(name)} sets no memory, so its history keeps its records, and none is delivered.`,
    ),
    ...sameDeliveries(arms, tasks),
    ...tasks.flatMap((task) => idleMatchers(task).map((problem) => `Task ${quote(task.name)}: ${problem}.`)),
  ],

  followUp: {
    spec: ({ harvest }) => (harvest ? { agent: 'harvester', model: harvest.model } : null),
    isWanted: ({ memory }, { harvest }) => harvest !== undefined && memory !== null && memory !== 'off',
    observe: observeHarvest,
    taskFrom({ name }, files) {
      const checks = [{ id: 'answered', kind: 'files', require: [{ path: harvestFile, keys: ['accepted'] }] }];
      const toml = stringify({ task: { name: `${name.slice(0, 190)} (harvest)` }, proctor: { checks } });
      const workspace = files.filter(({ path }) => path.split('/')[0] === 'workspace');
      return [...workspace, ...entriesOf({ 'task.toml': toml, 'instruction.md': harvestInstruction })];
    },
  },

  carry: (reviews) => reviews.flatMap(({ accepted }) => accepted),
};

/** Where two arms are told the same, a difference between them cannot be the memory's. */
function sameDeliveries(arms: readonly StudyArm[], tasks: readonly Task[]): string[] {
  return arms.flatMap((first, index) =>
    arms.slice(index + 1).flatMap((second) => {
      const [a, b] = [first.spec.memory, second.spec.memory];
      const same = a === b ? [] : tasks.filter((task) => delivery(task, a) === delivery(task, b));
      const which =
        same.length === tasks.length
          ? 'every task'
          : `${count(same.length, 'task')}, such as ${quote(same[0]?.name ?? '')}`;
      return same.length > 0
        ? `Arms ${quote(first.name)} and ${quote(second.name)} are delivered the same text on ${which}.`
        : [];
    }),
  );
}
