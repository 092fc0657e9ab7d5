import type { TreeEntry } from '../../core/file-tree.ts';

/** The folders above a relative path, outermost first. */
export function ancestorsOf(path: string): string[] {
  const ancestors = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) ancestors.push(path.slice(0, end));
  return ancestors;
}

/** The folder that holds a relative path, which is empty at the top. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function contentAt(path: string, files: readonly TreeEntry[]): Uint8Array | undefined {
  const entry = files.find((each) => each.path === path);
  return entry?.kind === 'file' ? entry.content : undefined;
}
