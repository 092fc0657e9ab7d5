import { readFile } from 'node:fs/promises';
import type { Document } from 'yaml';
import { InputError, messageOf } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { parseYaml } from '../core/yaml.ts';

interface YamlFile {
  tree: JsonObject;
  document: Document;
}

/** Reads a file that holds an object, in YAML or JSON. */
export async function readYamlFile(file: string, expected: string): Promise<YamlFile> {
  const text = await readFile(file)
    .then((bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes))
    .catch((error: unknown) => unreadable(file, error));
  return parseYamlFile(text, file, expected);
}

export function parseYamlFile(text: string, file: string, expected: string): YamlFile {
  let document: Document;
  let tree: unknown;
  try {
    document = parseYaml(text);
    tree = document.toJS();
  } catch (error) {
    unreadable(file, error);
  }
  if (!isObject(tree)) throw new InputError(`${file}: ${expected}`);
  return { tree, document };
}

function unreadable(file: string, error: unknown): never {
  throw new InputError(`${file}: cannot be read as JSON or YAML: ${messageOf(error).trimEnd()}`);
}
