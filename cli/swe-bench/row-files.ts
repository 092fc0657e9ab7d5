import { readFile, stat } from 'node:fs/promises';
import { InputError, messageOf, TooLargeError } from '../../core/errors.ts';
import { formatBytes } from '../../core/limits.ts';
import { parseRows, type Row } from '../../core/swe-bench/rows.ts';

/** Just under the longest text that Node can hold. */
const largestBytes = 500 * 1024 * 1024;

/** Reads a file of SWE-bench instances or predictions. */
export async function readRows(file: string): Promise<Row[]> {
  const unreadable = (error: unknown): never => {
    throw new InputError(`${file}: cannot be read as JSON or JSON Lines in UTF-8: ${messageOf(error)}`);
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > largestBytes) throw new TooLargeError(`${file}: it is over ${formatBytes(largestBytes)}; split it`);
  const decode = (bytes: Buffer): string => new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  return parseRows(await readFile(file).then(decode).catch(unreadable), file);
}
