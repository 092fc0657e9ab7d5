import { z } from 'zod';
import { spendSchema } from '../budget.ts';

/** What a session is for, and what it gets. */
export const assignmentSchema = z.object({
  kind: z.enum(['plan', 'main', 'step', 'subtask', 'fix', 'integration', 'rescue']),
  subtask: z.string().nullable().describe('The subtask of the plan that it works on'),
  rescues: z.string().nullable().describe('The session whose conversation and workspace it takes over'),
  wave: z.int().describe('From 1; the planner has 0'),
  sandbox: z.string().describe('Sessions with the same name here work in the same sandbox'),
  branch: z.boolean().describe("Whether its work joins the run's only when its wave is merged"),
  budget: spendSchema.partial().describe("Its share of the run's budget, or a rescue's extra budget"),
});
export type Assignment = z.infer<typeof assignmentSchema>;

export const conflictSchema = z.object({
  path: z.string(),
  subtasks: z.array(z.string()).describe('Those that changed the path'),
  detail: z.string().describe('What the merged workspace holds'),
});
export type Conflict = z.infer<typeof conflictSchema>;

/** The prefixes keep any id that a planner chooses apart from Proctor's own. */
export const sessionIds = {
  plan: 'plan',
  main: 'main',
  integration: 'integration',
  subtask: (id: string): string => `subtask-${id}`,
  step: (wave: number): string => `step-${wave}`,
  fix: (wave: number): string => `fix-${wave}`,
  rescue: (session: string): string => `rescue-${session}`,
} as const;
