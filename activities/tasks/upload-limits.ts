import { TooLargeError } from '../../core/errors.ts';
import { formatBytes, limits } from '../../core/limits.ts';

/** A kind of folder that users upload. */
export interface Upload {
  noun: string;
  bytes: number;
  files: number;
  /** What to do about one that is over a limit. */
  advice: string;
  /** Makes its archive. */
  tarCommand: string;
}

export const taskUpload: Upload = {
  noun: 'task',
  bytes: limits.taskBytes,
  files: limits.taskFiles,
  advice: 'leave out dependencies and build output, or put them in a docker_image',
  tarCommand: 'tar czf task.tgz FOLDER',
};

export const agentUpload: Upload = {
  noun: "agent's folder",
  bytes: limits.agentBytes,
  files: limits.agentFiles,
  advice: 'keep only what the agent needs to run',
  tarCommand: 'tar czf agent.tgz -C FOLDER .',
};

export function tooManyBytes(source: string, { noun, bytes, advice }: Upload): TooLargeError {
  return new TooLargeError(`${source}: the ${noun} is over the limit of ${formatBytes(bytes)}; ${advice}`);
}

export function tooManyFiles(source: string, { noun, files, advice }: Upload): TooLargeError {
  const limit = files.toLocaleString('en');
  return new TooLargeError(`${source}: the ${noun} is over the limit of ${limit} files and folders; ${advice}`);
}

/** Returns a function to call with the size of each entry, which throws as soon as the folder passes a limit. */
export function countAgainstLimits(source: string, upload = taskUpload): (bytes: number) => void {
  let totalEntries = 0;
  let totalBytes = 0;
  return (bytes) => {
    totalEntries += 1;
    totalBytes += bytes;
    if (totalEntries > upload.files) throw tooManyFiles(source, upload);
    if (totalBytes > upload.bytes) throw tooManyBytes(source, upload);
  };
}
