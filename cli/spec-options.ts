import { type Command, Option } from 'commander';
import { agentNames, externalOf } from '../core/agents/spec.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { parseInput } from '../core/parse.ts';
import { type RunSpec, runSpecSchema } from '../core/run-spec.ts';
import { AgentFolders, anchorFolders } from './agent-folders.ts';
import { readYamlFile } from './yaml-file.ts';

export interface SpecOptions {
  spec?: string;
  agent?: string;
  command?: string;
  agentFolder?: string;
  model?: string;
  set?: string[];
}

export function addAgentOptions(command: Command, agentNote: string): Command {
  const inPlace = new Option('--command <command>', 'an agent that is any shell command, in place of --agent');
  return command
    .option('--agent <agent>', `${agentNames}; ${agentNote}`)
    .addOption(inPlace.conflicts('agent'))
    .option('--agent-folder <folder>', 'uploaded, and mounted for the command at $PROCTOR_AGENT_FOLDER');
}

/** The file, then `--agent` and `--model`, then each `--set`. It is checked here, where the file's name is known. */
export async function specFrom(options: SpecOptions, task?: string, folders = new AgentFolders()): Promise<RunSpec> {
  const { spec: file, agent, command, agentFolder, model, set = [] } = options;
  const expected = 'a run spec is an object, such as {"budget": {"turns": 50}}';
  let spec: JsonObject = file === undefined ? {} : anchorFolders((await readYamlFile(file, expected)).tree, file);
  // A new command keeps the folder and the variables of the file's own.
  if (command !== undefined) spec.agent = { ...(isCommand(spec.agent) && spec.agent), command };
  const flags = { task, agent: agent && parseAgent(agent), model };
  for (const [key, value] of Object.entries(flags)) if (value !== undefined) spec[key] = value;
  if (agentFolder !== undefined) spec = assign(spec, ['agent', 'folder'], agentFolder);
  spec = withAssignments(spec, set);
  if (agentFolder !== undefined && !isCommand(spec.agent))
    throw new InputError('--agent-folder is for an agent that is a command; add --command');
  await folders.freeze(spec);
  const source = [file, set.length > 0 && '--set'].filter(Boolean).join(' with ') || 'run spec';
  return parseInput(runSpecSchema, spec, source);
}

function isCommand(agent: unknown): agent is JsonObject {
  return isObject(agent) && 'command' in agent;
}

/** A name, or an object in JSON. */
export function parseAgent(text: string): unknown {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : text;
  } catch (error) {
    throw new InputError(`the agent is not JSON (${messageOf(error)}); write it as '{"command": "..."}'`);
  }
}

/** Lays each KEY=VALUE of `--set` over a tree. */
export function withAssignments(tree: JsonObject, assignments: readonly string[]): JsonObject {
  return assignments.reduce((sum, assignment) => assign(sum, ...parseAssignment(assignment)), tree);
}

const ofSpec = String.raw`^(?:defaults\.|arms\.[^.]+\.)?`;
const agentKey = new RegExp(`${ofSpec}agent$`);
const fileKeys = new RegExp(String.raw`(${ofSpec}(?:files|agent\.config))\.(.*)$`, 's');
const textKeys = new RegExp(
  String.raw`${ofSpec}(task|name|baseline|model|agent\.(command|folder|version)|(files|systemPrompt|agent\.(config|env))\..*)$`,
  's',
);

function parseAssignment(assignment: string): [path: string[], value: unknown] {
  const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!key) throw new InputError(`--set ${assignment}: write it as KEY=VALUE, such as budget.turns=50`);
  // A file's name has dots of its own.
  const [, folder = '', file] = fileKeys.exec(key) ?? [];
  const path = file === undefined ? key.split('.') : [...folder.split('.'), file];
  if (agentKey.test(key)) return [path, parseAgent(text)];
  try {
    return [path, textKeys.test(key) ? text : JSON.parse(text)];
  } catch {
    return [path, text];
  }
}

function assign(tree: unknown, [key = '', ...rest]: string[], value: unknown): JsonObject {
  const branch = isObject(tree) ? tree : {};
  const old = branch[key];
  // So that `--agent pi --set agent.version=1.2.3` keeps the name.
  const inner = key === 'agent' && typeof old === 'string' ? externalOf(old) : old;
  return { ...branch, [key]: rest.length > 0 ? assign(inner, rest, value) : value };
}

/** For a flag that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
