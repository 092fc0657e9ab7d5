import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { packageRoot } from '../package-root.ts';

const templates = join(packageRoot, 'fixtures/templates');

/** The files of a folder in `fixtures/templates/`. An install may drop modes, so a script is known by its first line. */
export async function readTemplate(name: 'new-task' | 'reporting' | 'checkers'): Promise<TreeEntry[]> {
  const folder = join(templates, name);
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(
    paths.sort().map(async (path): Promise<TreeEntry> => {
      const content = await readFile(path);
      const mode = content.toString().startsWith('#!') ? 0o755 : 0o644;
      return { kind: 'file', path: relative(folder, path), mode, content };
    }),
  );
}
