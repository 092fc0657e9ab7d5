import { type AgentSpec, folderOf } from '../core/agents/spec.ts';
import { InputError } from '../core/errors.ts';
import { findAgentFolder } from '../db/agent-folders.ts';
import type { Services } from './services.ts';

/** `unsent` are the digests that a dry run is to take on trust. */
export async function requireAgentFolder(
  { db }: Services,
  agent: AgentSpec,
  unsent: readonly string[] = [],
): Promise<void> {
  const digest = folderOf(agent);
  if (digest === undefined || unsent.includes(digest) || (await findAgentFolder(db, digest))) return;
  throw new InputError(
    `run spec: agent.folder: no stored folder has the digest ${digest}; upload it with: proctor agents add FOLDER`,
  );
}
