import { readFile, stat } from 'node:fs/promises';
import { InputError, messageOf, TooLargeError } from '../core/errors.ts';
import { formatBytes } from '../core/limits.ts';

/** A user's file, with its byte-order mark if it has one. `kind` is what to save it as if it is not UTF-8. */
export async function readText(file: string, kind: string, largestBytes: number): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new InputError(`${file} cannot be read: ${messageOf(error)}`);
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > largestBytes) throw new TooLargeError(`${file} is over ${formatBytes(largestBytes)}; make it smaller`);
  const bytes = await readFile(file).catch(unreadable);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new InputError(`${file} is not text in UTF-8; save it as ${kind} in that encoding`);
  }
}
