import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { type Header, pack } from 'tar-stream';

/** A file's content, or a tar header with its content. */
export type Member = string | Buffer | (Partial<Header> & { content?: string });

export const smallestTask = { 'task.toml': '', 'instruction.md': 'Do it.\n', 'tests/test.sh': 'true\n' };

export function link(linkname: string): Member {
  return { type: 'symlink', linkname };
}

export async function archiveOf(members: Record<string, Member>, prefix = 'demo/'): Promise<Buffer> {
  const tar = pack();
  for (const [path, member] of Object.entries(members)) {
    const { content = '', ...header } =
      typeof member === 'string' || Buffer.isBuffer(member) ? { content: member } : member;
    tar.entry({ name: prefix + path, ...header }, content);
  }
  tar.finalize();
  return gzipSync(await buffer(tar), { level: 1 });
}
