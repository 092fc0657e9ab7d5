import { TooLargeError } from '../../core/errors.ts';
import { formatBytes, limits } from '../../core/limits.ts';

const advice = 'leave out dependencies and build output, or put them in a docker_image';

export function tooManyBytes(source: string): TooLargeError {
  return new TooLargeError(`${source}: the task is over the limit of ${formatBytes(limits.taskBytes)}; ${advice}`);
}

export function tooManyFiles(source: string): TooLargeError {
  const limit = limits.taskFiles.toLocaleString('en');
  return new TooLargeError(`${source}: the task is over the limit of ${limit} files and folders; ${advice}`);
}

/** Returns a function to call with the size of each entry, which throws as soon as the task passes a limit. */
export function countAgainstLimits(source: string): (bytes: number) => void {
  let totalEntries = 0;
  let totalBytes = 0;
  return (bytes) => {
    totalEntries += 1;
    totalBytes += bytes;
    if (totalEntries > limits.taskFiles) throw tooManyFiles(source);
    if (totalBytes > limits.taskBytes) throw tooManyBytes(source);
  };
}
