import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';

/** `hasDefault` says that the file has provided for the variable being unset. */
export type Lookup = (name: string, hasDefault: boolean) => string | undefined;

/** Replaces `$NAME`, `${NAME}`, and the forms with `-`, `+` and `?`, as Compose does. `$$` is one dollar sign. */
export function interpolate(text: string, lookup: Lookup, source: string): string {
  const starts = /\$(?:\$|\{|[A-Za-z_]\w*)/g;
  let result = '';
  let done = 0;
  for (let start = starts.exec(text); start; start = starts.exec(text)) {
    result += text.slice(done, start.index);
    if (start[0] === '$$') result += '$';
    else if (start[0] !== '${') result += lookup(start[0].slice(1), false) ?? '';
    else {
      const end = closingBrace(text, starts.lastIndex);
      if (end === -1) throw malformed(text.slice(start.index), source);
      result += expand(text.slice(starts.lastIndex, end), lookup, source);
      starts.lastIndex = end + 1;
    }
    done = starts.lastIndex;
  }
  return result + text.slice(done);
}

function closingBrace(text: string, from: number): number {
  for (let index = from, depth = 1; index < text.length; index++) {
    if (text[index] === '{') depth += 1;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}

function expand(expression: string, lookup: Lookup, source: string): string {
  const [, name, colon, operator, word = ''] = /^([A-Za-z_]\w*)(?:(:?)([-+?])(.*))?$/s.exec(expression) ?? [];
  if (!name) throw malformed(`\${${expression}}`, source);
  const value = lookup(name, operator === '-' || operator === '+');
  const isSet = value !== undefined && !(colon && value === '');
  if (operator === '+') return isSet ? interpolate(word, lookup, source) : '';
  if (isSet || !operator) return value ?? '';
  if (operator === '-') return interpolate(word, lookup, source);
  throw new InputError(`${source}: the variable ${name} needs a value${word && `: ${quote(word)}`}`);
}

function malformed(text: string, source: string): InputError {
  return new InputError(`${source}: ${quote(text, 40)} is not a variable; write $$ for a dollar sign`);
}
