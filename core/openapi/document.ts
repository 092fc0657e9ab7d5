import { InputError, messageOf } from '../errors.ts';
import { dig, isObject, type JsonObject, parseJson } from '../json.ts';
import { parseYaml } from '../matching/documents.ts';
import { quote } from '../parse.ts';

const methods = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];

export interface Operation {
  /** In capitals. */
  method: string;
  template: string;
  /** By status. */
  responses: JsonObject;
}

export interface ApiDocument {
  root: JsonObject;
  operations: Operation[];
}

/** Reads OpenAPI 3 from YAML or JSON. Throws the rest of a sentence about the file. */
export function readApiDocument(text: string): ApiDocument {
  const root = parseJson(text) ?? yamlOf(text);
  if (!isObject(root) || !/^3(\.|$)/.test(String(root.openapi)) || !isObject(root.paths)) {
    throw new InputError('is not an OpenAPI 3 document, with the keys "openapi" and "paths"');
  }
  const operations = Object.entries(root.paths).flatMap(([template, item]) =>
    methods.flatMap((method) => {
      const responses = dig(followed(item, root), method, 'responses');
      return isObject(responses) ? { method: method.toUpperCase(), template, responses } : [];
    }),
  );
  return { root, operations };
}

/** What a value's `$ref`s lead to within the document, or undefined if they lead nowhere. */
export function followed(value: unknown, root: JsonObject): unknown {
  const seen = new Set<unknown>();
  let found = value;
  while (isObject(found) && typeof found.$ref === 'string') {
    if (seen.has(found) || !found.$ref.startsWith('#/')) return undefined;
    seen.add(found);
    const steps = found.$ref.split('/').slice(1);
    found = dig(root, ...steps.map((step) => decoded(step).replaceAll('~1', '/').replaceAll('~0', '~')));
  }
  return found;
}

/** The operation that serves a request. As OpenAPI says, a plain part of a path goes before a parameter. */
export function operationFor({ operations }: ApiDocument, method: string, path: string): Operation | undefined {
  const parts = path.replace(/\?.*/s, '').split('/');
  const fits = ({ template }: Operation): boolean => {
    const wanted = shapeOf(template).split('/');
    return wanted.length === parts.length && wanted.every((part, index) => fitsPart(part, decoded(parts[index] ?? '')));
  };
  const looseness = ({ template }: Operation): string =>
    template
      .split('/')
      .map((part) => Number(part.includes('{')))
      .join('');
  return operations
    .filter((operation) => operation.method === method && fits(operation))
    .sort((a, b) => looseness(a).localeCompare(looseness(b)))[0];
}

/** A path template without its parameters' names, which each document chooses for itself. */
export function shapeOf(template: string): string {
  return template.replaceAll(/\{[^{}]*\}/g, '{}');
}

function fitsPart(shape: string, part: string): boolean {
  const plain = shape.split('{}').map((piece) => piece.replaceAll(/\W/g, '\\$&'));
  return new RegExp(`^${plain.join('.+')}$`, 's').test(part);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function yamlOf(text: string): unknown {
  try {
    return parseYaml(text);
  } catch (error) {
    throw new InputError(`is neither YAML nor JSON: ${quote(messageOf(error).split('\n')[0] ?? '')}`);
  }
}
