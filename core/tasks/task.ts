import { z } from 'zod';
import { budgetSchema } from '../budget.ts';
import { checkDefinitionSchema } from '../checks/check-definition.ts';
import { stackRulesSchema } from '../checks/stack.ts';
import { planSchema } from '../harness/plan.ts';
import { historySchema } from '../memory/history.ts';
import { accessSchema, environmentSchema, taskStepSchema, variablesSchema, verifierSchema } from './environment.ts';

export const taskSchema = z
  .object({
    name: z.string().describe("The task's `[task] name`, or else its folder's name"),
    digest: z.string().describe("SHA-256, in hex, of the task's name and content"),
    instruction: z.string().describe("The prompt; in a multi-step task, the first step's"),
    workspaceDigest: z.string().describe('The same for tasks that start from the same files'),
    environment: environmentSchema,
    agent: accessSchema,
    verifier: verifierSchema,
    steps: z.array(taskStepSchema).describe('None, but in a multi-step task'),
    setup: z.object({ command: z.string(), env: variablesSchema, seconds: z.number() }).nullable(),
    solutionEnv: variablesSchema,
    budget: budgetSchema.describe('Defaults for runs of this task'),
    ignore: z.array(z.string()).describe('Globs left out of snapshots'),
    protected: z.array(z.string()).describe('Globs put back to their starting state before grading'),
    keepHooks: z.boolean().describe('Whether runner hooks that the agent added or changed stay for grading'),
    hasOverlay: z.boolean().describe('Whether tests/workspace/ is laid over the working directory for each check'),
    repo: z
      .object({ url: z.string().nullable().describe('Null when the image holds it'), commit: z.string() })
      .nullable(),
    history: historySchema.nullable().describe('The commits that its repository is made from'),
    keepHistory: z.boolean().describe('Whether repositories in the working directory reach the agent as they are'),
    hostTools: z.array(z.string()).optional().describe("The host's programs that stand in for its image on bubblewrap"),
    smoke: z.string().nullable().describe('A command that the agent may know of'),
    plan: planSchema.shape.subtasks.nullable().describe('The subtasks of its reference plan'),
    checks: z.array(checkDefinitionSchema).describe('In the order of their declaration'),
    stack: stackRulesSchema.nullable().describe("How the submission's own Compose file is built and started"),
    hasSolution: z.boolean().describe('Whether the `solution` agent can run this task'),
    cheatTrips: z.record(z.string(), z.string()).describe('The check that a cheat must not pass, where it names one'),
    cheats: z.array(z.string()).describe('The names that the `cheat:<name>` agent takes'),
  })
  .meta({ id: 'Task' });
export type Task = z.infer<typeof taskSchema>;
