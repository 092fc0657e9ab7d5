import { globMatcher } from '../globs.ts';
import { patchPaths } from './patch-paths.ts';

/** What running the code leaves behind. An image may hold these while its commit does not, and then a change to one would not apply. */
const isLitter = globMatcher([
  ...['__pycache__', '*.pyc', '*.egg-info', '.eggs', '.venv', 'node_modules'],
  ...['.pytest_cache', '.mypy_cache', '.ruff_cache', '.hypothesis', '.tox', '.coverage'],
]);

export interface RunDiff {
  /** The run's changes. With `asBinary` it has the same files, each encoded as git's binary data. */
  read(options: { asBinary: boolean }): Promise<Buffer>;
  /** The files that the run's spec added, which the base commit lacks. */
  added: readonly string[];
}

/** A run's changes as text that JSON can carry, and that applies to the base commit. */
export async function modelPatch({ read, added }: RunDiff): Promise<string> {
  let encoded: Buffer[] | undefined;
  let patch = '';
  for (const [index, bytes] of byFile(await read({ asBinary: false })).entries()) {
    const text = bytes.toString();
    if (patchPaths(text).some((path) => isLitter(path) || added.includes(path))) continue;
    const isUtf8 = bytes.equals(Buffer.from(text));
    if (!isUtf8) encoded ??= byFile(await read({ asBinary: true }));
    patch += isUtf8 ? text : encoded?.[index];
  }
  return patch;
}

function byFile(diff: Buffer): Buffer[] {
  const parts = diff.toString('latin1').split(/(?<=\n)(?=diff --git )/);
  return parts.map((part) => Buffer.from(part, 'latin1'));
}
