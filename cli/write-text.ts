import { writeFile } from 'node:fs/promises';
import { InputError, messageOf } from '../core/errors.ts';

/** Writes a file that the user named. */
export async function writeText(file: string, text: string): Promise<void> {
  await writeFile(file, text).catch((error: unknown) => {
    throw new InputError(`${file} cannot be written: ${messageOf(error)}`);
  });
}
