import { z } from 'zod';
import { isInnerPath, type TreeEntry } from './file-tree.ts';

/** Text files by their paths in a folder, as a spec gives them. */
export const filesSchema = z.record(z.string(), z.string()).superRefine((files, context) => {
  for (const path of Object.keys(files)) {
    const problem = filePathProblem(path, files);
    if (problem) context.addIssue({ code: 'custom', path: [path], message: problem });
  }
});

export function textFile(path: string, text: string, mode = 0o644): TreeEntry {
  return { kind: 'file', path, mode, content: new TextEncoder().encode(text) };
}

export function entriesOf(files: Record<string, string> = {}): TreeEntry[] {
  return Object.entries(files).map(([path, text]) => textFile(path, text));
}

function filePathProblem(path: string, files: Record<string, string>): string | null {
  if (!isInnerPath(path)) return 'must be a path inside the folder, such as docs/notes.md';
  const parts = path.split('/');
  if (path.length > 1024 || parts.some((part) => new TextEncoder().encode(part).length > 255))
    return 'is too long a path';
  const blocker = parts
    .map((_, depth) => parts.slice(0, depth).join('/'))
    .find((folder) => Object.hasOwn(files, folder));
  return blocker === undefined ? null : `lies below ${JSON.stringify(blocker)}, which is a file`;
}
