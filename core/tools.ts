import { z } from 'zod';
import { isReadOnly } from './agents/spec.ts';
import type { ToolCall, ToolDefinition } from './conversation.ts';
import { claimSchema } from './findings/claim.ts';
import type { Assignment } from './harness/assignment.ts';
import { submittedPlanSchema } from './harness/plan.ts';
import type { RunDefinition } from './run.ts';
import type { ResolvedSpec } from './run-spec.ts';

export const commandSeconds = { usual: 120, longest: 3600 } as const;

const path = z
  .string()
  .min(1)
  .max(4096)
  .refine((text) => !text.includes('\0'), 'contains a NUL character')
  .describe('Absolute, or relative to the working directory');

/** The reference agent's tools. Keys that a model adds are ignored, and null counts as absent. */
const tools = {
  bash: z
    .object({
      command: z.string().refine((text) => !text.includes('\0'), 'contains a NUL character'),
      timeoutSeconds: z
        .number()
        .positive()
        .optional()
        .describe(`Default ${commandSeconds.usual}, at most ${commandSeconds.longest}`),
    })
    .describe('Run a command in a new shell in the working directory, and return its output and exit code.'),
  read: z.object({ path }).describe('Return the text of a file.'),
  write: z.object({ path, content: z.string() }).describe('Create or replace a file, and any folders above it.'),
  edit: z
    .object({ path, old: z.string().min(1).describe('Text that occurs exactly once in the file'), new: z.string() })
    .describe('Replace one piece of text in a file.'),
  finish: z
    .object({ status: z.enum(['done', 'partial', 'blocked']), summary: z.string() })
    .describe('End your work. The working directory is then graded as it stands.'),
  record_lesson: z
    .object({ text: z.string().trim().min(1) })
    .describe('Note, in a sentence or two, something that you learned and that later sessions should know.'),
  recall_tool_output: z
    .object({ id: z.string().describe('As the shortened output gives it') })
    .describe('Return the full text of an earlier output that was shortened or removed.'),
  submit_plan: submittedPlanSchema.describe('Submit the plan, and so end your work.'),
  report_finding: claimSchema.describe('Report one defect. Its script will be run, and must hold every time.'),
};

export type ToolName = keyof typeof tools;
export type ToolInput<Name extends ToolName> = z.infer<(typeof tools)[Name]>;
export type ToolRequest = { [Name in ToolName]: { name: Name; input: ToolInput<Name> } }[ToolName];

export const toolDefinitions: ToolDefinition[] = Object.entries(tools).map(([name, schema]) => {
  const { $schema: _, description = '', ...inputSchema } = z.toJSONSchema(schema, { io: 'input' });
  return { name, description, inputSchema };
});

export function toolNamesFor({ agent, lessons, compaction }: ResolvedSpec, kind: Assignment['kind']): ToolName[] {
  const work: ToolName[] = isReadOnly(agent) ? ['report_finding'] : ['write', 'edit'];
  const own: ToolName[] = kind === 'plan' ? ['submit_plan'] : [...work, 'finish'];
  const optional = { record_lesson: lessons, recall_tool_output: compaction.includes('tool_output_recall') };
  return [
    'bash',
    'read',
    ...own,
    ...(Object.keys(optional) as (keyof typeof optional)[]).filter((name) => optional[name]),
  ];
}

/** The tools that a session is offered, as they were worded when its run was submitted. */
export function toolsFor({ spec, prompts }: RunDefinition, kind: Assignment['kind']): ToolDefinition[] {
  const offered: string[] = toolNamesFor(spec, kind);
  return prompts.tools.filter(({ name }) => offered.includes(name));
}

/** Checks a call against its tool. A problem is worded for the model, which gets it as the call's result. */
export function readToolCall(call: ToolCall, offered: readonly ToolName[]): ToolRequest | { problem: string } {
  if (!offered.some((name) => name === call.name)) {
    return { problem: `There is no tool named "${call.name}". The tools are ${offered.join(', ')}.` };
  }
  if (call.malformed !== undefined) {
    return { problem: 'The arguments were not a valid JSON object, so nothing was run. Send the call again.' };
  }
  const given: unknown = JSON.parse(JSON.stringify(call.input), (_, value) => value ?? undefined);
  const parsed = tools[call.name as ToolName].safeParse(given);
  if (parsed.success) return { name: call.name, input: parsed.data } as ToolRequest;
  const causes = parsed.error.issues.slice(0, 10).map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  return { problem: `The arguments do not fit the ${call.name} tool, so nothing was run. ${causes.join('; ')}` };
}

/** One line that says what a call does, for progress displays. The keys are those of the CLIs' tools too. */
export function describeToolCall({ name, input }: ToolCall): string {
  const subject = ['command', 'cmd', 'path', 'file_path', 'pattern', 'status', 'text', 'id', 'description']
    .map((key) => input[key])
    .find((value) => typeof value === 'string');
  if (subject === undefined) return name;
  return name.toLowerCase() === 'bash' ? `$ ${subject}` : `${name} ${subject}`;
}
