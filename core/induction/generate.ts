import { hashOf } from '../fingerprint.ts';
import { seededRandom } from '../statistics/random.ts';
import type { Example } from './examples.ts';
import { type InductionTask, type Proposal, proposalOf, withoutRepeats } from './induction-task.ts';
import { type Ending, type Family, numbers, type Operation, words } from './operations.ts';

export interface Generation {
  seed: number;
  count: number;
  /** How many operations each program has. */
  depth: number;
}

type Draw = (bound: number) => number;

const examplesInSplit = 8;

/** Programs that pass a list through random operations. A higher `count` only adds to what a lower one gives. */
export function generateTasks({ seed, count, depth }: Generation): Proposal[] {
  const proposals = Array.from({ length: count }, (_, index) => {
    const id = `generated-${seed}-${depth}-${String(index + 1).padStart(3, '0')}`;
    const random = seededRandom(Number.parseInt(hashOf(id).slice(0, 7), 16));
    const draw: Draw = (bound) => Math.floor(random() * bound);
    return proposalOf(id, () => ({ id, ...(draw(2) ? taskOf(numbers, depth, draw) : taskOf(words, depth, draw)) }));
  });
  return withoutRepeats(proposals);
}

function taskOf<Item>(family: Family<Item>, depth: number, draw: Draw): Omit<InductionTask, 'id'> {
  const ending: Ending<Item> | undefined = family.endings[draw(2 * family.endings.length)];
  // Without replacement, since an operation that comes twice often undoes or repeats itself.
  const pool = [...family.steps];
  const steps = Array.from({ length: depth - Number(ending !== undefined) }).flatMap(() =>
    pool.splice(draw(pool.length), 1),
  );
  const program: Operation<Item, unknown>[] = ending ? [...steps, ending] : steps;
  const takesK = program.some(({ python }) => /\bk\b/.test(python));

  const examples = Array.from({ length: 2 * examplesInSplit }, (): Example => {
    const xs = Array.from({ length: 4 + draw(4) }, () => family.item(draw));
    // Few random lists hold an item twice, and an operation that drops repeats would not show.
    if (draw(2)) xs.push(xs[draw(xs.length)] as Item);
    const k = 2 + draw(3);
    const result = steps.reduce((list, { apply }) => apply(list, k), xs);
    return {
      input: [xs.map(family.asValue), ...(takesK ? [BigInt(k)] : [])],
      output: ending ? ending.apply(result, k) : result.map(family.asValue),
    };
  });
  const body = program.map(({ python }, at) => `    ${at === program.length - 1 ? 'return' : 'xs ='} ${python}\n`);
  return {
    arguments: { xs: family.type, ...(takesK && { k: 'int' }) },
    returns: ending?.returns ?? family.type,
    train: examples.slice(0, examplesInSplit),
    held_out: examples.slice(examplesInSplit),
    solution: `def solve(${takesK ? 'xs, k' : 'xs'}):\n${body.join('')}`,
  };
}
