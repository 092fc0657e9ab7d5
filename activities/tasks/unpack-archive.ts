import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { extract, type Header } from 'tar-stream';
import { InputError, messageOf } from '../../core/errors.ts';
import { isInnerPath, type TreeEntry } from '../../core/file-tree.ts';
import { quote } from '../../core/parse.ts';
import { taskUpload, tooManyBytes, tooManyFiles, type Upload } from './upload-limits.ts';

const longestPathBytes = 1024;
const longestNameBytes = 255;

// These stop the unpacking early, with room for tar's headers and for the `._` twin that macOS gives each entry.
// The exact limits are applied to what is kept.
const mostTarBytes = ({ bytes, files }: Upload): number => bytes + files * 2048;
const mostTarEntries = ({ files }: Upload): number => 2 * (files + 1);

/** The entries of a tar.gz, in memory. Hard links become files, and modes become 755 or 644. */
export async function unpackArchive(archive: Buffer, source: string, upload = taskUpload): Promise<TreeEntry[]> {
  try {
    return await readTar(await promisify(gunzip)(archive, { maxOutputLength: mostTarBytes(upload) }), source, upload);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooManyBytes(source, upload);
    throw new InputError(`${source}: not a whole tar.gz (${messageOf(error)}); make one with ${upload.tarCommand}`);
  }
}

async function readTar(tar: Buffer, source: string, upload: Upload): Promise<TreeEntry[]> {
  const entries = new Map<string, TreeEntry>();
  const reader = extract();
  reader.end(tar);
  for await (const stream of reader) {
    const content = await buffer(stream);
    const path = plainPath(stream.header.name);
    if (path === '.' && stream.header.type === 'directory') continue;

    const entry = entries.has(path) ? 'is in the archive twice' : entryOf(path, stream.header, content, entries);
    if (typeof entry === 'string') throw new InputError(`${source}: ${quote(stream.header.name)} ${entry}`);
    entries.set(path, entry);
    if (entries.size > mostTarEntries(upload)) throw tooManyFiles(source, upload);
  }
  return [...entries.values()];
}

/** The entry, or why it is refused. */
function entryOf(
  path: string,
  header: Header,
  content: Buffer,
  earlier: ReadonlyMap<string, TreeEntry>,
): TreeEntry | string {
  if (!isInnerPath(path)) return 'is not a path inside the folder; paths must be relative and have no ".."';
  const problem = spellingProblem(path);
  if (problem) return `has a name that ${problem}; rename it`;

  const target = header.linkname ?? '';
  switch (header.type) {
    case 'directory':
      return { kind: 'folder', path, mode: 0o755 };
    case 'file':
      return { kind: 'file', path, mode: (header.mode ?? 0) & 0o100 ? 0o755 : 0o644, content };
    case 'symlink': {
      const targetProblem = target === '' ? 'is empty' : spellingProblem(target);
      return targetProblem ? `is a link whose target ${targetProblem}` : { kind: 'link', path, target };
    }
    case 'link': {
      const original = earlier.get(plainPath(target));
      if (original && original.kind !== 'folder') return { ...original, path };
      return `is a hard link to ${quote(target)}, which is not an earlier file of the archive`;
    }
    default:
      return 'is not a plain file, a folder or a link; remove it';
  }
}

function plainPath(name: string): string {
  return name.replace(/\/$/, '').replace(/^(\.\/)+/, '');
}

function spellingProblem(path: string): string | null {
  if (/\p{Cc}/u.test(path)) return 'contains a control character';
  if (path.includes('\uFFFD')) return 'is not UTF-8';
  if (Buffer.byteLength(path) > longestPathBytes) return `is over ${longestPathBytes} bytes long`;
  const hasLongPart = path.split('/').some((name) => Buffer.byteLength(name) > longestNameBytes);
  return hasLongPart ? `has a part over ${longestNameBytes} bytes long` : null;
}
