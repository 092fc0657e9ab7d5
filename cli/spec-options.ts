import { readFile } from 'node:fs/promises';
import { parseDocument } from 'yaml';
import { InputError, messageOf } from '../core/errors.ts';
import { parseInput } from '../core/parse.ts';
import { type RunSpec, runSpecSchema } from '../core/run-spec.ts';

export interface SpecOptions {
  spec?: string;
  agent?: string;
  model?: string;
  set?: string[];
}

type Tree = Record<string, unknown>;

/** The file, then `--agent` and `--model`, then each `--set`. It is checked here, where the file's name is known. */
export async function specFrom({ spec: file, agent, model, set = [] }: SpecOptions, task?: string): Promise<RunSpec> {
  let spec: Tree = file === undefined ? {} : await readSpecFile(file);
  for (const [key, value] of Object.entries({ task, agent, model })) if (value !== undefined) spec[key] = value;
  for (const assignment of set) spec = assign(spec, ...parseAssignment(assignment));
  const source = [file, set.length > 0 && '--set'].filter(Boolean).join(' with ') || 'run spec';
  return parseInput(runSpecSchema, spec, source);
}

async function readSpecFile(file: string): Promise<Tree> {
  let spec: unknown;
  try {
    spec = parseYaml(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`${file}: cannot be read as JSON or YAML: ${messageOf(error).trimEnd()}`);
  }
  if (!isTree(spec)) throw new InputError(`${file}: a run spec is an object, such as {"budget": {"turns": 50}}`);
  return spec;
}

/** YAML takes in JSON, so one parser reads both. Keys stay as written, or a file named 1.10 would become 1.1. */
function parseYaml(text: string): unknown {
  const document = parseDocument(text, { stringKeys: true });
  // A warning means that something was dropped, such as the tag of `!include prompt.md`.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw problem;
  return document.toJS();
}

const textKeys = /^(task|agent|model|files\..*|systemPrompt\..*)$/s;

function parseAssignment(assignment: string): [path: string[], value: unknown] {
  const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!key) throw new InputError(`--set ${assignment}: write it as KEY=VALUE, such as budget.turns=50`);
  // A file's name has dots of its own.
  const path = key.startsWith('files.') ? ['files', key.slice('files.'.length)] : key.split('.');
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

function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
