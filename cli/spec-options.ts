import { InputError } from '../core/errors.ts';
import { parseInput } from '../core/parse.ts';
import { type RunSpec, runSpecSchema } from '../core/run-spec.ts';
import { isTree, readYamlFile, type Tree } from './yaml-file.ts';

export interface SpecOptions {
  spec?: string;
  agent?: string;
  model?: string;
  set?: string[];
}

/** The file, then `--agent` and `--model`, then each `--set`. It is checked here, where the file's name is known. */
export async function specFrom({ spec: file, agent, model, set = [] }: SpecOptions, task?: string): Promise<RunSpec> {
  let spec: Tree =
    file === undefined
      ? {}
      : (await readYamlFile(file, 'a run spec is an object, such as {"budget": {"turns": 50}}')).tree;
  for (const [key, value] of Object.entries({ task, agent, model })) if (value !== undefined) spec[key] = value;
  spec = withAssignments(spec, set);
  const source = [file, set.length > 0 && '--set'].filter(Boolean).join(' with ') || 'run spec';
  return parseInput(runSpecSchema, spec, source);
}

/** Lays each KEY=VALUE of `--set` over a tree. */
export function withAssignments(tree: Tree, assignments: readonly string[]): Tree {
  return assignments.reduce((sum, assignment) => assign(sum, ...parseAssignment(assignment)), tree);
}

const textKeys = /^(defaults\.|arms\.[^.]+\.)?(task|name|baseline|agent|model|files\..*|systemPrompt\..*)$/s;

function parseAssignment(assignment: string): [path: string[], value: unknown] {
  const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!key) throw new InputError(`--set ${assignment}: write it as KEY=VALUE, such as budget.turns=50`);
  // A file's name has dots of its own.
  const [, folder = '', file] = /^((?:defaults\.|arms\.[^.]+\.)?files)\.(.*)$/s.exec(key) ?? [];
  const path = file === undefined ? key.split('.') : [...folder.split('.'), file];
  try {
    return [path, textKeys.test(key) ? text : JSON.parse(text)];
  } catch {
    return [path, text];
  }
}

function assign(tree: unknown, [key = '', ...rest]: string[], value: unknown): Tree {
  const branch = isTree(tree) ? tree : {};
  return { ...branch, [key]: rest.length > 0 ? assign(branch[key], rest, value) : value };
}

/** For a flag that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
