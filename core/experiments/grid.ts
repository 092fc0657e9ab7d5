import { hashOf } from '../fingerprint.ts';
import { tasksBefore } from './chains.ts';
import type { Design } from './design.ts';

/** One planned run. */
export interface Slot {
  /** The order in which runs start. */
  position: number;
  /** The runs of one task, repeat and round, one for each arm that has that round. An experiment takes up a whole group or none of it. */
  group: number;
  /** A digest. */
  task: string;
  arm: string;
  repeat: number;
  round: number;
}

type Grid = Pick<Design, 'tasks' | 'repeats' | 'seed' | 'earlyStopping' | 'chains'> & {
  arms: readonly { name: string; rounds?: number | undefined }[];
};

/**
 * The runs of a design that `earlier` did not have, in order. The order comes from the seed and the tasks' contents,
 * and not from how they were listed. Each repeat of all tasks comes before the next, so that a cap leaves as many
 * tasks as it can; but early stopping looks at whole tasks, and so takes them one by one. A task of a chain comes
 * after all repeats of the one before it, which keeps the window full. So does a round after the one before it.
 */
export function planGrid({ tasks, arms, repeats, seed, earlyStopping, chains }: Grid, earlier?: Grid): Slot[] {
  const known = new Set(earlier?.tasks.map(({ digest }) => digest));
  const inRound = tasks.flatMap(({ digest: task }) => {
    const had = known.has(task) ? (earlier?.repeats ?? 0) : 0;
    const depth = tasksBefore({ chains, tasks }, task).length;
    return Array.from({ length: repeats - had }, (_, index) => {
      const repeat = had + index + 1;
      const pass = earlyStopping ? Number(had === 0) : repeat;
      // Added repeats keep the order in which early stopping looks at their tasks.
      return { task, repeat, depth, pass, lot: hashOf(['order', seed, task, earlyStopping ? 1 : repeat]) };
    });
  });
  inRound.sort((a, b) => a.depth - b.depth || a.pass - b.pass || Number(a.lot > b.lot) - Number(a.lot < b.lot));
  const length = 1 + Math.max(...arms.map(({ rounds = 0 }) => rounds));
  const groups = Array.from({ length }, (_, round) => inRound.map((group) => ({ ...group, round }))).flat();

  const firstGroup = known.size * (earlier?.repeats ?? 0) * length;
  return groups.flatMap(({ task, repeat, round }, index) => {
    const present = arms.filter(({ rounds = 0 }) => round <= rounds);
    const group = firstGroup + index;
    // The arms take turns to go first, since a later run may find a warm cache or a spent rate limit.
    const turn = (group + seed) % present.length;
    return [...present.slice(turn), ...present.slice(0, turn)].map(({ name: arm }, place) => ({
      position: group * arms.length + place,
      group,
      task,
      arm,
      repeat,
      round,
    }));
  });
}

/** The same for every arm. It has 28 bits, which every provider takes. */
export function seedOf(
  experimentSeed: number,
  { task, repeat, round }: Pick<Slot, 'task' | 'repeat' | 'round'>,
): number {
  const first = Number.parseInt(hashOf(['seed', experimentSeed, task, ...(round ? [round] : [])]).slice(0, 7), 16);
  // Counted up, so that no two repeats of a task can share one.
  return (first + repeat) % 2 ** 28;
}
