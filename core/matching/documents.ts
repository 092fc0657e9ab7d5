import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { parse as parseToml } from 'smol-toml';
import { parseAllDocuments } from 'yaml';
import type { FileRequirement } from '../checks/files.ts';
import { messageOf } from '../errors.ts';
import { quote } from '../parse.ts';
import type { DocumentFormat } from './file-types.ts';

const parsers: Record<DocumentFormat, (text: string) => unknown> = {
  json: JSON.parse,
  // A date becomes text, as it is in the other formats.
  toml: (text) => JSON.parse(JSON.stringify(parseToml(text))),
  yaml: parseYaml,
  xml(text) {
    const validity = XMLValidator.validate(text);
    if (validity !== true) throw new Error(`line ${validity.err.line}: ${validity.err.msg}`);
    const options = { ignoreAttributes: false, attributeNamePrefix: '@', parseTagValue: false, ignorePiTags: true };
    return new XMLParser(options).parse(text);
  },
};

export function parseYaml(text: string): unknown {
  const documents = parseAllDocuments(text, { merge: true, logLevel: 'silent' }).map((document) => {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  });
  if (documents.length === 0) throw new Error('it holds no document');
  return documents.length === 1 ? documents[0] : documents;
}

/** Throws for a schema with an unknown keyword, so that a misspelt one cannot let everything through. */
export function compileSchema(schema: object): ValidateFunction {
  return new Ajv2020({ strictTypes: false, strictTuples: false, logger: false }).compile(schema);
}

/** What keeps a file's text from meeting a requirement, as the rest of a sentence about the file, or null. */
export function shortfallOf(
  text: string,
  format: DocumentFormat,
  { keys = [], values, schema }: Pick<FileRequirement, 'keys' | 'values' | 'schema'>,
): string | null {
  let document: unknown;
  try {
    document = parsers[format](text);
  } catch (error) {
    return `is not ${format.toUpperCase()}: ${quote(messageOf(error).split('\n')[0] ?? '')}`;
  }

  const isXml = format === 'xml';
  const missing = keys.find((key) => !hasKey(document, key.split('.'), isXml));
  if (missing !== undefined) return `has no key ${quote(missing)}`;
  const differing = values && firstDifference(document, values, isXml);
  if (differing) return `does not have ${differing.path.join('.')} = ${JSON.stringify(differing.expected)}`;

  const fits = schema && compileSchema(schema);
  const [error] = fits && !fits(document) ? (fits.errors ?? []) : [];
  return error
    ? `does not fit the schema: ${error.instancePath ? quote(error.instancePath) : 'it'} ${error.message}`
    : null;
}

function hasKey(value: unknown, [key, ...rest]: string[], isXml: boolean): boolean {
  if (key === undefined) return true;
  if (isXml && Array.isArray(value)) return value.some((item) => hasKey(item, [key, ...rest], isXml));
  return isTable(value) && Object.hasOwn(value, key) && hasKey(value[key], rest, isXml);
}

/** XML has only text, and a name stands for one element or for several, whichever the file has. */
function firstDifference(
  actual: unknown,
  expected: unknown,
  isXml: boolean,
): { path: string[]; expected: unknown } | null {
  const holds = (item: unknown, part: unknown): boolean => firstDifference(item, part, isXml) === null;
  const unless = (isMet: boolean) => (isMet ? null : { path: [], expected });
  if (Array.isArray(expected)) {
    const items = isXml ? [actual].flat() : actual;
    return unless(Array.isArray(items) && expected.every((part) => items.some((item) => holds(item, part))));
  }
  if (isXml && Array.isArray(actual)) return unless(actual.some((item) => holds(item, expected)));
  if (!isTable(expected)) {
    return unless(isXml ? (isTable(actual) ? actual['#text'] : actual) === String(expected) : actual === expected);
  }
  for (const [key, part] of Object.entries(expected)) {
    const inner = firstDifference(isTable(actual) && Object.hasOwn(actual, key) ? actual[key] : undefined, part, isXml);
    if (inner) return { ...inner, path: [key, ...inner.path] };
  }
  return unless(isTable(actual));
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
