import { z } from 'zod';
import { filesSchema } from '../text-files.ts';
import { type CliName, cliNames } from './clis.ts';
import { folderDigestSchema } from './folder.ts';

export const agentNames = [
  `reference, reviewer, sample, ${cliNames.join(', ')}, solution, nothing,`,
  'cheat:<name>, attack:<name>, prediction:<model name> or {"command": "..."}',
].join(' ');

const namePattern = new RegExp(
  `^(reference|reviewer|harvester|sample|solution|nothing|${cliNames.join('|')}|(cheat|attack|prediction):.+)$`,
);

const word = z.string().refine((text) => !text.includes('\0'), 'contains a NUL character');

const envSchema = z
  .record(z.string().regex(/^[A-Za-z_]\w*$/, 'must be letters, digits and underscores'), word)
  .describe('Further variables. They are stored and shown with the run, so put no secret here');

const cliSchema = z.strictObject({
  name: z.enum(cliNames),
  version: z
    .string()
    .regex(/^\d+\.\d+\.\d+(-[\w.]+)?$/, 'must be an exact version such as 1.2.3, so that it cannot move')
    .optional()
    .describe('By default the one that Proctor was tested with'),
  args: z.array(word).optional().describe("Added to the CLI's command line"),
  config: filesSchema.optional().describe("Text files by path, in the CLI's configuration folder"),
  env: envSchema.optional(),
});
export type CliAgent = z.infer<typeof cliSchema>;

const commandSchema = z.strictObject({
  command: word.refine((text) => text.trim() !== '', 'is empty').describe('Run by the shell in the working directory'),
  folder: folderDigestSchema.optional().describe('From POST /agents. Mounted read-only at $PROCTOR_AGENT_FOLDER'),
  env: envSchema.optional(),
});
export type CommandAgent = z.infer<typeof commandSchema>;

export const agentSchema = z.union([z.string().regex(namePattern, `must be ${agentNames}`), cliSchema, commandSchema]);
export type AgentSpec = z.infer<typeof agentSchema>;

/** A program of its own, which runs in the sandbox and reaches its model through the gateway. */
export type ExternalAgent = CliAgent | CommandAgent;

export function externalOf(agent: AgentSpec): ExternalAgent | null {
  if (typeof agent !== 'string') return agent;
  return (cliNames as string[]).includes(agent) ? { name: agent as CliName } : null;
}

export function agentName(agent: AgentSpec): string {
  return typeof agent === 'string' ? agent : 'name' in agent ? agent.name : 'command';
}

/** Whether Proctor itself asks the model, and runs its tools. */
export function isDriven(agent: AgentSpec): boolean {
  return agent === 'reference' || agent === 'reviewer';
}

/** What such an agent changes in the working directory is undone after each turn. */
export function isReadOnly(agent: AgentSpec): boolean {
  return agent === 'reviewer';
}

export function takesModel(agent: AgentSpec): boolean {
  return isDriven(agent) || agent === 'sample' || externalOf(agent) !== null;
}

/** Whether the agent gets the variables of the task's solution. */
export function runsSolution(agent: AgentSpec): boolean {
  return ['solution', 'cheat'].includes(splitAgent(agent).kind);
}

/** `cheat:plant` is of the kind `cheat`, and has the name `plant`. */
export function splitAgent(agent: AgentSpec): { kind: string; name: string } {
  const [kind = '', ...name] = agentName(agent).split(':');
  return { kind, name: name.join(':') };
}

/** The digest of the folder that a command brings. */
export function folderOf(agent: AgentSpec): string | undefined {
  return typeof agent === 'object' && 'folder' in agent ? agent.folder : undefined;
}
