import type { Platform } from '../../../core/agents/platform.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import type { Mount } from '../../sandbox/backend.ts';

export type Tool = Omit<Mount, 'target'>;

/** The worker's cache of what external agents need. Each thing is put there on first use. */
export interface Toolkit {
  /** A folder whose `node_modules` has the package, for that platform. */
  npmPackage(specifier: string, platform: Platform): Promise<Tool>;
  /** A folder with `relay.mjs`. */
  relay(): Promise<Tool>;
  /** A folder of files, whose digest is `key`. */
  files(key: string, read: () => Promise<readonly TreeEntry[]>): Promise<Tool>;
}
