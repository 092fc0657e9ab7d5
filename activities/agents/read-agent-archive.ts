import { posix } from 'node:path';
import type { AgentFolder } from '../../core/agents/folder.ts';
import { InputError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { quote } from '../../core/parse.ts';
import { digestOf } from '../tasks/digest.ts';
import { buildTree, type TaskTree } from '../tasks/task-tree.ts';
import { unpackArchive } from '../tasks/unpack-archive.ts';
import { agentUpload } from '../tasks/upload-limits.ts';

/** Validates a tar.gz whose root is an agent's folder. `files` is sorted, parents first, with every parent present. */
export async function readAgentArchive(
  archive: Buffer,
  source = 'the uploaded folder',
): Promise<{ folder: AgentFolder; files: TreeEntry[] }> {
  const tree = buildTree(await unpackArchive(archive, source, agentUpload), source, agentUpload);
  const files = [...tree.values()];
  if (files.length === 0) throw new InputError(`${source}: it is empty; give the folder that holds the agent`);
  for (const entry of files) {
    const problem = problemOf(entry, tree);
    if (problem) throw new InputError(`${source}: ${quote(entry.path)} ${problem}`);
  }
  const bytes = files.reduce((sum, entry) => sum + (entry.kind === 'file' ? entry.content.length : 0), 0);
  return { folder: { digest: digestOf('', files), entries: files.length, bytes }, files };
}

function problemOf(entry: TreeEntry, tree: TaskTree): string | null {
  const { dir, base } = posix.parse(entry.path);
  const beside = (name: string): string => posix.join(dir, name);
  if (base === 'task.toml' && ['tests', 'solution', 'steps'].some((name) => tree.has(beside(name))))
    return 'is a task, whose hidden tests and solution the agent could read; give the agent a folder of its own';
  // An absolute link, such as a virtual environment's to its Python, means the sandbox's own file.
  if (entry.kind === 'link' && !posix.isAbsolute(entry.target) && /^\.\.(\/|$)/.test(beside(entry.target)))
    return `is a link to ${quote(entry.target)}, which is outside the folder; replace it with a copy`;
  return null;
}
