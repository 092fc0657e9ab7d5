import { stringify } from 'smol-toml';
import { InputError } from '../../errors.ts';
import { memoryChecks } from '../../memory/bench-task.ts';
import { harvestFile, harvestInstruction } from '../../memory/harvest.ts';
import { idleMatchers } from '../../memory/idle-matchers.ts';
import { idleRecords } from '../../memory/idle-records.ts';
import { delivery } from '../../memory/records.ts';
import { quote } from '../../parse.ts';
import { entriesOf } from '../../text-files.ts';
import type { Study } from '../study.ts';
import { analyse } from './analyse.ts';
import { type HarvestFacts, type MemoryFacts, observe, observeHarvest } from './observe.ts';
import { render } from './render.ts';
import { laterTasks, sameDeliveries } from './same-deliveries.ts';
import type { MemoryFindings, MemoryOptions } from './shapes.ts';

/** Does recorded history stop an agent from reviving an idea that was rejected? */
export const memory: Study<MemoryOptions, MemoryFacts, MemoryFindings, HarvestFacts> = {
  measures: ['changes'],
  observe,
  analyse: (_options, evidence) => analyse(evidence),
  render,

  check(_options, _arms, tasks) {
    const unfit = tasks.find(
      ({ history, checks }) =>
        !history || !checks.some(({ id, kind }) => id === memoryChecks.reproposed && kind === 'detect'),
    );
    if (unfit) {
      const cause = `task ${quote(unfit.name)} needs a history and the detect check "${memoryChecks.reproposed}"`;
      throw new InputError(`experiment: study: ${cause}; give CommitLoreBench task files`);
    }
  },

  caveats: (arms, tasks, chains) => [
    ...arms.flatMap(({ name, spec }) =>
      spec.memory ? [] : `Arm ${quote(name)} sets no memory, so its history keeps its records, and none is delivered.`,
    ),
    ...sameDeliveries(
      arms,
      tasks
        .filter(({ name }) => !laterTasks(chains).has(name))
        .map((task) => ({ task: task.name, textFor: ({ spec }) => delivery(task, spec.memory) })),
      tasks.length,
    ),
    ...tasks.flatMap((task) =>
      [...idleMatchers(task), ...idleRecords(task)].map((problem) => `Task ${quote(task.name)}: ${problem}.`),
    ),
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
