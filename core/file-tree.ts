/** One entry of a folder held in memory. Paths are relative, use `/` and contain no `..`. */
export type TreeEntry =
  | { kind: 'file'; path: string; mode: number; content: Uint8Array }
  | { kind: 'folder'; path: string; mode: number }
  | { kind: 'link'; path: string; target: string };

/** The entries below `folder`, with paths relative to it. */
export function subtree(entries: readonly TreeEntry[], folder: string): TreeEntry[] {
  const prefix = `${folder}/`;
  return entries
    .filter((entry) => entry.path.startsWith(prefix))
    .map((entry) => ({ ...entry, path: entry.path.slice(prefix.length) }));
}

/** The inverse of `subtree`. */
export function below(folder: string, entries: readonly TreeEntry[]): TreeEntry[] {
  return entries.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }));
}

/** Whether `path` names something inside the folder that it is relative to, in its one plain spelling. */
export function isInnerPath(path: string): boolean {
  return !path.includes('\0') && path.split('/').every((part) => part !== '' && part !== '.' && part !== '..');
}
