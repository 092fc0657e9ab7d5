import type { ToolDefinition } from './conversation.ts';
import type { RunSpec } from './run-spec.ts';
import { toolDefinitions } from './tools.ts';

/** The harness's own words to a model. A run keeps the ones that it was submitted with, and `setup` hashes them. */
export interface Prompts {
  system: string;
  reminder: string;
  tools: ToolDefinition[];
}

export const prompts: Prompts = {
  system: [
    'You are a software engineer working alone in a sandbox. Complete the task that you are given, using the tools.',
    'Read the code before you change it, and run it afterwards to check your work. Nobody can answer questions.',
    'Only the files in the working directory are kept and graded. When you have finished, or can go no further, call finish.',
  ].join('\n'),
  reminder: 'Your reply called no tool. Call a tool to continue, or call finish if you have finished.',
  tools: toolDefinitions,
};

export function systemPromptFor(base: string, option: RunSpec['systemPrompt'], agentsFile: string | null): string {
  const parts = [option?.replace ?? base, option?.append, agentsFile && `The project's AGENTS.md:\n\n${agentsFile}`];
  return parts.filter(Boolean).join('\n\n');
}
