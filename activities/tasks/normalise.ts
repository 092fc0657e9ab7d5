import type { TreeEntry } from '../../core/file-tree.ts';

const documents = /^(task\.toml|instruction\.md|plan\.json)$/;
const scripts = /^(tests\/test\.sh|solution\/solve\.sh|cheats\/[^/]+\/solve\.sh)$/;

/** Undoes what an editor on Windows does to the files that Proctor itself reads or runs. Others stay byte-exact. */
export function normalise(entry: TreeEntry): TreeEntry {
  const isScript = scripts.test(entry.path);
  if (entry.kind !== 'file' || !(isScript || documents.test(entry.path))) return entry;

  // Latin-1 maps bytes to characters one to one, so the rest survives in whatever encoding it has.
  const bytes = Buffer.from(entry.content).toString('latin1');
  const content = Buffer.from(bytes.replace(/^\xEF\xBB\xBF/, '').replaceAll('\r\n', '\n'), 'latin1');
  return { ...entry, content, mode: isScript ? 0o755 : 0o644 };
}
