import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract } from 'tar-stream';
import { TooLargeError } from '../../core/errors.ts';
import { isInnerPath, type TreeEntry } from '../../core/file-tree.ts';
import type { TreeRequest } from './backend.ts';
import { ancestorsOf, isWithin } from './paths.ts';

const mostEntries = 100_000;

/**
 * Reads a tar stream of `path`, whose names start at the folder that holds it, and stops as soon as it is too large.
 * Hard links become files. Sockets, FIFOs and devices are left out.
 */
export async function readArchive(
  archive: NodeJS.ReadableStream,
  { path, maxBytes }: Pick<TreeRequest, 'path' | 'maxBytes'>,
): Promise<TreeEntry[] | null> {
  const top = posix.resolve('/', path).slice(1);
  const placeOf = (name: string): string => posix.resolve('/', top, '..', `./${name}`).slice(1);
  const entries = new Map<string, TreeEntry>();
  const reader = extract();
  archive.on('error', (error) => reader.destroy(error)).pipe(reader);

  let bytes = 0;
  for await (const stream of reader) {
    const { name, type, size = 0, linkname } = stream.header;
    const original = type === 'link' ? entries.get(placeOf(linkname ?? '')) : undefined;
    bytes += original?.kind === 'file' ? original.content.length : size;
    if (bytes > maxBytes) throw new TooLargeError(`${path} holds more than ${maxBytes} bytes`);
    if (entries.size >= mostEntries) throw new TooLargeError(`${path} holds more than ${mostEntries} entries`);

    const content = await buffer(stream);
    const place = placeOf(name);
    const mode = (stream.header.mode ?? 0) & 0o777;
    const isBelowFolders = ancestorsOf(place).every((above) => (entries.get(above)?.kind ?? 'folder') === 'folder');
    if (!isInnerPath(place) || !isBelowFolders || (top !== '' && !isWithin(place, top))) continue;
    if (original) entries.set(place, { ...original, path: place });
    else if (type === 'file') entries.set(place, { kind: 'file', path: place, mode, content });
    else if (type === 'directory') entries.set(place, { kind: 'folder', path: place, mode });
    else if (type === 'symlink') entries.set(place, { kind: 'link', path: place, target: linkname ?? '' });
  }
  return entries.size > 0 ? [...entries.values()] : null;
}
