import { formatBytes } from '../../core/limits.ts';
import { InspectionError } from '../inspection/inspector.ts';

const MiB = 1024 * 1024;
export const readingLimits = { fileBytes: 2 * MiB, bytes: 64 * MiB, files: 10_000 } as const;

/** Throws an `InspectionError` for more than one check may read. */
export function requireReadable(files: readonly { size: number }[]): void {
  if (files.length <= readingLimits.files && files.reduce((sum, { size }) => sum + size, 0) <= readingLimits.bytes)
    return;
  const limit = `${readingLimits.files} files or ${formatBytes(readingLimits.bytes)}`;
  throw new InspectionError(`the files that match are over the limit of ${limit}`);
}
