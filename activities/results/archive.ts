import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { InputError, messageOf } from '../../core/errors.ts';
import { isInnerPath } from '../../core/file-tree.ts';
import { quote } from '../../core/parse.ts';
import { countResultFiles } from '../../core/results/files.ts';
import type { ResultFolder } from '../../core/results/format.ts';
import { isSystemLitter } from '../tasks/litter.ts';
import { packEntries } from '../tasks/tar-entries.ts';

export function packResult(name: string, folder: ResultFolder): Promise<Buffer> {
  return packEntries(
    [...folder].map(([path, content]) => ({ kind: 'file', path: `${name}/${path}`, mode: 0o644, content })),
    new Date(),
  );
}

/** The files of the one result folder in a tar.gz, whether they lie at its root or below any folders. */
export async function unpackResult(archive: Buffer): Promise<ResultFolder> {
  const files = await filesOf(archive).catch((error) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`this is not a whole tar.gz (${messageOf(error)}); make one with: tar czf run.tar.gz FOLDER`);
  });
  const [top = '.', second] = [...files.keys()].filter((path) => posix.basename(path) === 'manifest.json');
  if (second) throw new InputError('the archive holds more than one run; unpack it, or send each folder by itself');
  const prefix = top.slice(0, top.lastIndexOf('/') + 1);
  return new Map(
    [...files].flatMap(([path, content]) => (path.startsWith(prefix) ? [[path.slice(prefix.length), content]] : [])),
  );
}

async function filesOf(archive: Buffer): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  const count = countResultFiles();
  const reader = extract();
  const unzip = createGunzip().on('error', (error) => reader.destroy(error));
  unzip.end(archive).pipe(reader);
  try {
    for await (const stream of reader) {
      const { name, type, size = 0 } = stream.header;
      const path = name.replace(/^(\.\/)+/, '');
      count(posix.basename(path), size);
      const content = await buffer(stream);
      if (type !== 'file' || isSystemLitter(path)) continue;
      if (!isInnerPath(path) || path.includes('\\')) throw new InputError(`${quote(name)} leads out of the archive`);
      files.set(path, content);
    }
    return files;
  } finally {
    unzip.destroy();
  }
}
