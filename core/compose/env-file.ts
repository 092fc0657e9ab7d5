import { InputError } from '../errors.ts';
import { interpolate, type Lookup } from './interpolate.ts';

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', $: '$$', '"': '"', '\\': '\\' };

/** The variables of an `env_file`. Values may use those of `lookup` and of earlier lines, except in single quotes. */
export function parseEnvFile(content: Uint8Array, lookup: Lookup, source: string): Record<string, string> {
  const text = new TextDecoder().decode(content).replaceAll('\r\n', '\n');
  const lines =
    /[ \t]*(?:(?:export[ \t]+)?([\w.-]+)[ \t]*(?:[=:][ \t]*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(?![ \t'"])([^\n]*)))?[ \t]*)?(?:#[^\n]*)?(?:\n|$)/sy;
  const variables = new Map<string, string>();
  const expand = (value: string): string =>
    interpolate(value, (name, hasDefault) => lookup(name, hasDefault) ?? variables.get(name), source);

  while (lines.lastIndex < text.length) {
    const from = lines.lastIndex;
    const line = lines.exec(text);
    if (!line) throw new InputError(`${source}: line ${text.slice(0, from).split('\n').length} is not NAME=VALUE`);
    const [, name, single, double, bare] = line;
    if (name === undefined) continue;
    const template =
      double?.replace(/\\(.)/gs, (whole, letter) => escapes[letter] ?? whole) ?? bare?.split(' #')[0]?.trimEnd();
    const value = single?.replaceAll("\\'", "'") ?? (template === undefined ? lookup(name, true) : expand(template));
    if (value !== undefined) variables.set(name, value);
  }
  return Object.fromEntries(variables);
}
