import type { TreeEntry } from '../../core/file-tree.ts';
import { type ByteString, toBytes } from './byte-strings.ts';

export type ArchiveEntry =
  | { kind: 'file'; path: ByteString; mode: number; content: Uint8Array }
  | { kind: 'folder'; path: ByteString; mode: number }
  | { kind: 'link' | 'hard-link'; path: ByteString; target: ByteString };

const blockBytes = 512;
const nameBytes = 100;
const typeFlags = { file: '0', 'hard-link': '1', link: '2', folder: '5', longTarget: 'K', longName: 'L' } as const;

/** A GNU tar archive. `tar-stream` cannot write one: it takes only names that are valid UTF-8, and no mode of 000. */
export function tarArchive(entries: readonly ArchiveEntry[], modified: Date): Buffer {
  const seconds = Math.floor(modified.getTime() / 1000);
  const record = (flag: string, name: string, mode: number, target: string, content: Uint8Array): Uint8Array[] => {
    const header = Buffer.alloc(blockBytes);
    header.write(name, 0, nameBytes, 'latin1');
    header.write(`${octal(mode & 0o7777, 8)}${octal(0, 8)}${octal(0, 8)}`, 100);
    header.write(`${octal(content.length, 12)}${octal(seconds, 12)}${' '.repeat(8)}${flag}`, 124);
    header.write(target, 157, nameBytes, 'latin1');
    header.write('ustar  ', 257);
    const checksum = header.reduce((sum, byte) => sum + byte, 0);
    header.write(octal(checksum, 7), 148);
    return [header, content, Buffer.alloc(-content.length & (blockBytes - 1))];
  };
  const overflow = (flag: string, name: string): Uint8Array[] =>
    name.length < nameBytes ? [] : record(flag, '././@LongLink', 0, '', Buffer.from(`${name}\0`, 'latin1'));

  const records = entries.flatMap((entry) => {
    const { mode, target, content } = { mode: 0o777, target: '', content: Buffer.alloc(0), ...entry };
    return [
      ...overflow(typeFlags.longTarget, target),
      ...overflow(typeFlags.longName, entry.path),
      ...record(typeFlags[entry.kind], entry.path, mode, target, content),
    ];
  });
  return Buffer.concat([...records, Buffer.alloc(2 * blockBytes)]);
}

/** The same bytes for the same entries, in whatever order. Its date is one that a zip file can hold. */
export function treeArchive(entries: readonly TreeEntry[]): Buffer {
  const encoded = entries.map((entry) => ({
    ...entry,
    path: toBytes(entry.path),
    ...(entry.kind === 'link' && { target: toBytes(entry.target) }),
  }));
  return tarArchive(
    encoded.sort((left, right) => (left.path < right.path ? -1 : 1)),
    new Date('2020-01-01'),
  );
}

function octal(value: number, width: number): string {
  return `${value.toString(8).padStart(width - 1, '0')}\0`;
}
