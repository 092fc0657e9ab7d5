import type { Task } from '../tasks/task.ts';

/** All that the agent is told, in any step. */
export function instructionsOf({ instruction, steps }: Task): string {
  return steps.length > 0 ? steps.map((step) => step.instruction).join('\n') : instruction;
}
