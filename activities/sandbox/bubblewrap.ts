import type { Backend } from './backend.ts';

export interface BubblewrapOptions {
  bwrap: string;
  folder: string;
  hidden: string[];
}

export declare function bubblewrapBackend(options: BubblewrapOptions): Backend;
/** Why bubblewrap cannot work here, or null when it can. */
export declare function probeBubblewrap(bwrap: string): Promise<string | null>;
