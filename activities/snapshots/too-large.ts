import { formatBytes, limits } from '../../core/limits.ts';

/** Linux takes no path of 4,096 bytes or more, and a restore needs some room to spare. */
export const longestPathBytes = 4000;

export class SnapshotTooLargeError extends Error {
  override readonly name: string = 'SnapshotTooLargeError';

  constructor(limit: 'bytes' | 'files' | 'path' | 'session') {
    const excess = {
      bytes: `more than ${formatBytes(limits.snapshotBytes)}`,
      files: `more than ${limits.snapshotFiles} files and folders`,
      path: `a path of more than ${longestPathBytes} bytes`,
    };
    super(
      limit === 'session'
        ? `the agent's session files hold more than ${formatBytes(limits.sessionFileBytes)}, the limit for saving them`
        : `the workspace holds ${excess[limit]}, the limit for a snapshot; list generated folders under the task's "ignore"`,
    );
  }
}
