import { parseDocument, visit } from 'yaml';
import { InputError, messageOf, TooLargeError } from '../errors.ts';
import { isObject } from '../json.ts';

const mostCharacters = 256 * 1024;

/** Keys whose own keys are the user's names, where `x-` marks no extension. */
const nameLists = ['services', 'networks', 'volumes', 'depends_on', 'environment', 'args', 'labels', 'extra_hosts'];

/** A Compose file as JSON, with its anchors expanded and without its `x-` keys. */
export function readDocument(text: string, source: string): Record<string, unknown> {
  const json = text.length > mostCharacters ? text : toJson(text, source);
  if (json.length > mostCharacters) {
    throw new TooLargeError(`${source}: it has more than ${mostCharacters} characters, counting each use of an anchor`);
  }
  const document = withoutExtensions(JSON.parse(json), false);
  if (!isObject(document)) throw new InputError(`${source}: it must be a mapping with a "services" key`);
  return document;
}

export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change)]));
}

function toJson(text: string, source: string): string {
  try {
    const document = parseDocument(text, { merge: true });
    // A warning means that something was dropped, such as the tag of `!reset`.
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) throw problem;
    visit(document, {
      Scalar(_, node) {
        if (typeof node.value === 'string' && node.value.includes('\0')) throw new Error('it has a NUL character');
        if (typeof node.value !== 'number') return;
        // Compose reads 0755 as octal, as YAML 1.1 did, and keeps digits that a double would lose.
        if (/^0[0-7]+$/.test(node.source ?? '')) node.value = Number.parseInt(node.source ?? '', 8);
        else if (!(Math.abs(node.value) <= Number.MAX_SAFE_INTEGER)) node.value = node.source;
      },
    });
    return JSON.stringify(document.toJS({ maxAliasCount: 1000 }));
  } catch (error) {
    throw new InputError(`${source}: not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}`);
  }
}

function withoutExtensions(value: unknown, holdsNames: boolean): unknown {
  if (Array.isArray(value)) return value.map((each) => withoutExtensions(each, false));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key]) => holdsNames || !key.startsWith('x-'));
  return Object.fromEntries(
    kept.map(([key, each]) => [key, withoutExtensions(each, !holdsNames && nameLists.includes(key))]),
  );
}
