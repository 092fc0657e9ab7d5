import { z } from 'zod';
import { budgetSchema } from './budget.ts';
import { samplingSchema } from './conversation.ts';
import { isInnerPath } from './file-tree.ts';

const agentSchema = z
  .string()
  .regex(/^(reference|solution|nothing|cheat:.+)$/, 'must be reference, solution, nothing or cheat:<name>');

const systemPromptSchema = z
  .strictObject({ append: z.string().optional(), replace: z.string().optional() })
  .refine(
    (prompt) => (prompt.append === undefined) !== (prompt.replace === undefined),
    'needs either append or replace',
  );

const filesSchema = z.record(z.string(), z.string()).superRefine((files, context) => {
  for (const path of Object.keys(files)) {
    const problem = filePathProblem(path, files);
    if (problem) context.addIssue({ code: 'custom', path: [path], message: problem });
  }
});

function filePathProblem(path: string, files: Record<string, string>): string | null {
  if (!isInnerPath(path)) return 'must be a path inside the working directory, such as docs/notes.md';
  const parts = path.split('/');
  if (path.length > 1024 || parts.some((part) => new TextEncoder().encode(part).length > 255))
    return 'is too long a path';
  const blocker = parts
    .map((_, depth) => parts.slice(0, depth).join('/'))
    .find((folder) => Object.hasOwn(files, folder));
  return blocker === undefined ? null : `lies below ${JSON.stringify(blocker)}, which is a file`;
}

/** Accepted so that a spec can state that it wants none of these; any other value is refused by name. */
const off = (what: string): z.ZodOptional<z.ZodLiteral<false>> =>
  z.literal(false, `must be false: this version has no ${what}`).optional();

export const runSpecSchema = z
  .strictObject({
    task: z.string().min(1).describe('The name or digest of a stored task'),
    agent: agentSchema.default('reference').describe('reference, solution, nothing or cheat:<name>'),
    model: z.string().min(1).optional().describe("A provider's key, a slash, and the provider's own model id"),
    harness: z.literal('monolithic', 'must be monolithic: this version has no other harness').default('monolithic'),
    budget: budgetSchema.default({}).describe("Overrides the task's budget, limit by limit"),
    sampling: samplingSchema.optional(),
    seed: z.int().nonnegative().optional().describe('Passed to providers that take one'),
    systemPrompt: systemPromptSchema.optional(),
    files: filesSchema.optional().describe('Text files by path, added to the starting state'),
    judge: off('judge'),
    rescue: off('rescue'),
    lessons: off('lessons'),
    compaction: z.array(z.string()).max(0, 'must be empty: this version has no compaction').optional(),
  })
  .meta({ id: 'RunSpec' });
export type RunSpec = z.infer<typeof runSpecSchema>;
export type RunSpecInput = z.input<typeof runSpecSchema>;

export function usesModel(agent: string): boolean {
  return agent === 'reference';
}

/** The folder of the task that holds the agent's `solve.sh`, for the agents that run one. */
export function scriptFolderOf(agent: string): string | null {
  if (agent === 'solution') return 'solution';
  return agent.startsWith('cheat:') ? `cheats/${agent.slice('cheat:'.length)}` : null;
}
