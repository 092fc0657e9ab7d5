import { z } from 'zod';
import { limits } from '../limits.ts';
import { quote } from '../parse.ts';

const text = (longest: number): z.ZodString => z.string().trim().min(1).max(longest);

const subtaskShape = {
  // An id becomes part of the names of a workflow and a sandbox.
  id: z
    .string()
    .refine(
      (id) => /^[A-Za-z0-9][\w.-]{0,39}$/.test(id),
      'must be up to 40 letters, digits, dashes, dots or underscores',
    )
    .describe('A short name without spaces, such as parse-input'),
  goal: text(2000).describe('What to do, for someone who has read only the task'),
  deps: z.array(z.string()).default([]).describe('The ids of the subtasks whose work this one needs'),
  criterion: text(1000).describe('How to check that it is done'),
};

const subtaskSchema = z.object(subtaskShape);
export type Subtask = z.infer<typeof subtaskSchema>;

function listOf(subtask: z.ZodType<Subtask>): z.ZodType<Subtask[]> {
  return z
    .array(subtask)
    .min(1)
    .max(limits.planSubtasks)
    .superRefine((subtasks, context) => {
      if (subtasks.length <= limits.planSubtasks) for (const problem of problemsOf(subtasks)) context.addIssue(problem);
    });
}

/** The planner's answer, in which keys that the model adds are ignored. */
export const submittedPlanSchema = z.object({ subtasks: listOf(subtaskSchema) });

/** A task's `plan.json`. */
export const planFileSchema = z.strictObject({ subtasks: listOf(z.strictObject(subtaskShape)) });

export const planSchema = z.object({
  source: z.enum(['agent', 'reference']),
  subtasks: z.array(subtaskSchema),
  waves: z.array(z.array(z.string())).describe('The ids in the order that they run; those of one wave run at once'),
});
export type Plan = z.infer<typeof planSchema>;

function problemsOf(subtasks: readonly Subtask[]): string[] {
  const ids = subtasks.map(({ id }) => id);
  const problems = [
    ...ids.filter((id, index) => ids.indexOf(id) !== index).map((id) => `has the id ${quote(id)} more than once`),
    ...subtasks.flatMap(({ id, deps }) =>
      deps
        .filter((dep) => !ids.includes(dep))
        .slice(0, 3)
        .map((dep) => `has no subtask ${quote(dep)}, which is in the deps of ${quote(id)}`),
    ),
  ];
  const cycle = problems.length === 0 ? cycleIn(subtasks) : [];
  return cycle.length > 0 ? [`has a cycle: ${cycle.map((id) => quote(id)).join(' needs ')}`] : problems;
}

/** Each subtask that no wave can take needs another such, so following those needs must come round. */
function cycleIn(subtasks: readonly Subtask[]): string[] {
  const placed = new Set(wavesOf(subtasks, subtasks.length).flat());
  const path: string[] = [];
  for (let id = subtasks.find((subtask) => !placed.has(subtask.id))?.id; id !== undefined; ) {
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    path.push(id);
    id = subtasks.find((subtask) => subtask.id === id)?.deps.find((dep) => !placed.has(dep));
  }
  return [];
}

/** Each wave takes the first `width` subtasks, in the plan's order, whose needs earlier waves have met. */
export function wavesOf(subtasks: readonly Subtask[], width: number): string[][] {
  const waves: string[][] = [];
  for (;;) {
    const placed = new Set(waves.flat());
    const ready = subtasks.filter(({ id, deps }) => !placed.has(id) && deps.every((dep) => placed.has(dep)));
    if (ready.length === 0) return waves;
    waves.push(ready.slice(0, width).map(({ id }) => id));
  }
}
