import { z } from 'zod';
import type { ToolCall, ToolDefinition } from './conversation.ts';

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
};

export type ToolName = keyof typeof tools;
export type ToolInput<Name extends ToolName> = z.infer<(typeof tools)[Name]>;
export type ToolRequest = { [Name in ToolName]: { name: Name; input: ToolInput<Name> } }[ToolName];

export const toolDefinitions: ToolDefinition[] = Object.entries(tools).map(([name, schema]) => {
  const { $schema: _, description = '', ...inputSchema } = z.toJSONSchema(schema, { io: 'input' });
  return { name, description, inputSchema };
});

/** Checks a call against its tool. A problem is worded for the model, which gets it as the call's result. */
export function readToolCall(call: ToolCall): ToolRequest | { problem: string } {
  if (!Object.hasOwn(tools, call.name)) {
    return { problem: `There is no tool named "${call.name}". The tools are ${Object.keys(tools).join(', ')}.` };
  }
  if (call.malformed !== undefined) {
    return { problem: 'The arguments were not a valid JSON object, so nothing was run. Send the call again.' };
  }
  const given = Object.fromEntries(Object.entries(call.input).filter(([, value]) => value !== null));
  const parsed = tools[call.name as ToolName].safeParse(given);
  if (parsed.success) return { name: call.name, input: parsed.data } as ToolRequest;
  const causes = parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  return { problem: `The arguments do not fit the ${call.name} tool, so nothing was run. ${causes.join('; ')}` };
}

/** One line that says what a call does, for progress displays. */
export function describeToolCall({ name, input }: ToolCall): string {
  const subject = input.command ?? input.path ?? input.status;
  if (typeof subject !== 'string') return name;
  return name === 'bash' ? `$ ${subject}` : `${name} ${subject}`;
}
