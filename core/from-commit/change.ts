import type { TreeEntry } from '../file-tree.ts';

/** What a commit does to one path. A rename is two of these. */
export interface Change {
  path: string;
  before: TreeEntry | null;
  after: TreeEntry | null;
  /** A file of the parent that has the very bytes of `after`. */
  origin?: string;
}
