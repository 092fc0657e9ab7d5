import { readFile } from 'node:fs/promises';
import { type Document, parseDocument } from 'yaml';
import { InputError, messageOf } from '../core/errors.ts';

export type Tree = Record<string, unknown>;

/** Reads a file that holds an object. YAML takes in JSON, so one parser reads both. */
export async function readYamlFile(file: string, expected: string): Promise<{ tree: Tree; document: Document }> {
  let document: Document;
  let tree: unknown;
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    // Keys stay as written, or a file named 1.10 would become 1.1.
    document = parseDocument(text, { stringKeys: true, merge: true });
    // A warning means that something was dropped, such as the tag of `!include prompt.md`.
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) throw problem;
    tree = document.toJS();
  } catch (error) {
    throw new InputError(`${file}: cannot be read as JSON or YAML: ${messageOf(error).trimEnd()}`);
  }
  if (!isTree(tree)) throw new InputError(`${file}: ${expected}`);
  return { tree, document };
}

export function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
