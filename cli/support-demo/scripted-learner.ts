import type { InductionTask } from '../../core/induction/induction-task.ts';
import { instructionOf, tableOf } from '../../core/induction/task-folders.ts';
import { seededRandom } from '../../core/statistics/random.ts';
import { mean, sum } from '../../core/statistics/summaries.ts';
import type { Group } from '../../core/studies/support/observe.ts';
import { inCodeBlock } from './scripted-proposer.ts';

const habits = ['rule', 'table', 'guess'] as const;
type Habit = (typeof habits)[number];
type Logits = Record<Habit, number>;

const untrained: Logits = { rule: 0, table: -2.5, guess: 0 };
/** How much less likely the rule is on each further task. */
const difficulty = 1.9;
const learningRate = 5;

/**
 * Stands in for a model and its training. It is told each task's rule, and a checkpoint is only how likely it is to
 * give that, a table or a guess. Training does follow the advantages that it is sent.
 */
export class ScriptedLearner {
  tasks: InductionTask[] = [];
  private readonly checkpoints = new Map<string, Logits>();

  /** Null for a prompt that is none of its tasks. */
  answer(model: string, prompt: string, seed: number): string | null {
    const index = this.tasks.findIndex((task) => prompt.includes(instructionOf(task).trim()));
    const task = this.tasks[index];
    if (!task) return null;
    const logits = this.checkpoints.get(model) ?? untrained;
    const weights = habits.map((habit) => Math.exp(logits[habit] - (habit === 'rule' ? difficulty * index : 0)));
    const lot = seededRandom(seed)() * sum(weights);
    const habit = habits.find((_, at) => lot < sum(weights.slice(0, at + 1))) ?? 'guess';
    // The proposer's module goes on to list its inputs, which the checker would take for a table.
    const [rule] = task.solution?.split('def task()') ?? [];
    const code = { rule, table: tableOf(task), guess: 'def solve(xs):\n    return xs\n' }[habit];
    // The random reward is a hash of the code, so no two are to be alike.
    return inCodeBlock(`# ${habit} ${seed}\n${code}`);
  }

  /** One step of policy gradient. */
  train(from: string, to: string, groups: readonly Group[]): void {
    const logits = { ...(this.checkpoints.get(from) ?? untrained) };
    for (const habit of habits) {
      const credits = groups.flatMap(({ completions, advantages }) =>
        completions.map(({ code }, at) => (code.startsWith(`# ${habit}`) ? (advantages[at] ?? 0) : 0)),
      );
      logits[habit] += learningRate * mean(credits);
    }
    this.checkpoints.set(to, logits);
  }
}
