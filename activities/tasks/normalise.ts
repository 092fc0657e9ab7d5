import { InputError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';

const documents =
  /^((task|meta)\.toml|prompt\.txt|plan\.json|(steps\/[^/]+\/)?instruction\.md|environment\/(Dockerfile|docker-compose\.yaml))$/;
const scripts =
  /^((steps\/[^/]+\/)?(tests\/test|solution\/solve)|steps\/[^/]+\/workdir\/setup|tests\/defect|cheats\/[^/]+\/solve)\.sh$/;

/** Undoes what an editor on Windows does to the files that Proctor itself reads or runs. Others stay byte-exact. */
export function normalise(entry: TreeEntry): TreeEntry {
  const isScript = scripts.test(entry.path);
  if (entry.kind !== 'file' || !(isScript || documents.test(entry.path))) return entry;

  // Latin-1 maps bytes to characters one to one, so the rest survives in whatever encoding it has.
  const bytes = Buffer.from(entry.content).toString('latin1');
  const content = Buffer.from(bytes.replace(/^\xEF\xBB\xBF/, '').replaceAll('\r\n', '\n'), 'latin1');
  return { ...entry, content, mode: isScript ? 0o755 : 0o644 };
}

export function decodeText(content: Uint8Array, source: string): string {
  if (content.includes(0)) {
    throw new InputError(`${source}: this has NUL bytes, as UTF-16 does; save it as UTF-8 without them`);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    throw new InputError(`${source}: this is not UTF-8 text; save it as UTF-8`);
  }
}
