import { TooLargeError } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';

/** The files that an import reads. The rest of a folder is for people. */
export const resultFiles = {
  manifest: 'manifest.json',
  run: 'run.json',
  definition: 'definition.json',
  log: 'events.jsonl',
  task: 'task.tar.gz',
  start: 'start.pack',
  snapshots: 'snapshots.pack',
} as const;

/** Whether a folder that has a file of this name is a run's, if perhaps a broken one. */
export function isTelltale(name: string): boolean {
  return name === resultFiles.start || name === resultFiles.snapshots;
}

export function isResultArchive(name: string): boolean {
  return /^run-.*\.tar\.gz$/.test(name);
}

/** Returns a function to call with each file before it is read, which throws as soon as the folder passes a limit. */
export function countResultFiles(): (path: string, bytes: number) => void {
  const total = { bytes: 0, files: 0 };
  const { resultBytes: folderBytes, resultTextBytes: textBytes, resultFiles: files } = limits;
  const refuse = (what: string, limit: string): never => {
    throw new TooLargeError(`${what} is over the limit of ${limit}`);
  };
  return (path, bytes) => {
    total.bytes += bytes;
    total.files += 1;
    if (/\.jsonl?$/.test(path) && bytes > textBytes) refuse(path, formatBytes(textBytes));
    if (total.bytes > folderBytes) refuse('the result folder', formatBytes(folderBytes));
    if (total.files > files) refuse('the result folder', `${files.toLocaleString('en')} files`);
  };
}
