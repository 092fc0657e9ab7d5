import { createHash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import type { Prompts } from './prompts.ts';
import type { BackendName } from './run.ts';
import type { RunSpec } from './run-spec.ts';

/** Independent of the order of keys. */
export function hashOf(value: unknown): string {
  return createHash('sha256')
    .update(stringify(value) ?? '')
    .digest('hex');
}

export interface Setup {
  /** Resolved, but without the task's own budget: that belongs to the task's digest. */
  spec: RunSpec;
  baseUrl: string | null;
  judgeBaseUrl?: string;
  prompts: Partial<Prompts> | null;
  backend: BackendName;
  /** What a fork or a regrade starts from, which sets it apart from every plain run. */
  origin?: object;
}

const absent = [undefined, 'false', '{}', '[]'];

/** Runs pool only when these are equal. An option that is empty or off counts as absent, so new options move no hash. */
export function fingerprint({ spec, ...rest }: Setup, taskDigest: string): { setup: string; key: string } {
  // A prediction's patch is to its agent what a sampled reply is to a model.
  const { task: _task, seed: _seed, patch: _patch, ...options } = spec;
  const inEffect = Object.entries(options).filter(([, value]) => !absent.includes(stringify(value)));
  const setup = hashOf({ spec: Object.fromEntries(inEffect), ...rest });
  return { setup, key: hashOf({ setup, task: taskDigest }) };
}
