import type { AgentFolder } from '../core/agents/folder.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { readBlobs, saveBlobs } from './blobs.ts';
import type { Database } from './database.ts';
import { getFolder, saveFolder } from './folders.ts';

/** Apart from the tasks, so that a task's digest can never mount its solution. */
const ownerOf = (digest: string): string => `agent-${digest}`;
const summariesOwner = 'agent-folders';

export async function saveAgentFolder(db: Database, folder: AgentFolder, files: readonly TreeEntry[]): Promise<void> {
  await db.transaction(async (tx) => {
    await saveFolder(tx, ownerOf(folder.digest), files);
    await saveBlobs(tx, summariesOwner, [{ name: folder.digest, content: Buffer.from(JSON.stringify(folder)) }]);
  });
}

export async function findAgentFolder(db: Database, digest: string): Promise<AgentFolder | undefined> {
  const { value: stored } = await readBlobs(db, summariesOwner, [digest]).next();
  return stored && JSON.parse(stored.content.toString());
}

export function getAgentFiles(db: Database, digest: string): Promise<TreeEntry[]> {
  return getFolder(db, ownerOf(digest));
}
