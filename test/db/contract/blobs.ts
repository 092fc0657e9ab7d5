import { createHash } from 'node:crypto';
import { eq, sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { type Blob, readBlobs, saveBlobs } from '../../../db/blobs.ts';
import { blobs } from '../../../db/schema.ts';
import { type DatabaseBed, times } from '../database-bed.ts';

const MB = 1_000_000;

/** Its pattern has a prime length, so that no two chunks are alike. */
function blob(name: string, bytes: number): Blob {
  return { name, content: Buffer.alloc(bytes, Buffer.from(times(251, (index) => index))) };
}

function digestsOf(files: Blob[]): string[] {
  return files.map(({ name, content }) => `${name} ${createHash('sha1').update(content).digest('hex')}`).sort();
}

export function blobsContract(bed: DatabaseBed): void {
  const save = (owner: string, files: Blob[]): Promise<void> => bed.db.transaction((tx) => saveBlobs(tx, owner, files));

  async function read(owner: string): Promise<string[]> {
    const files = [];
    for await (const file of readBlobs(bed.db, owner)) files.push(file);
    return digestsOf(files);
  }

  test('come back whole at every size around a chunk, and no row is over 1 MB', async () => {
    const files = [0, 1, MB - 1, MB, MB + 1].map((bytes) => blob(`size-${bytes}`, bytes));
    await save('sizes', files);
    expect(await read('sizes')).toEqual(digestsOf(files));
    const largest = sql`max(length(${blobs.content}))`;
    expect(await bed.db.select({ largest }).from(blobs).where(eq(blobs.owner, 'sizes'))).toEqual([{ largest: MB }]);
  });

  test('come back whole when there are many, and one lies across two pages', async () => {
    const small = (prefix: string, count: number): Blob[] => times(count, (index) => blob(`${prefix}${index}`, index));
    const files = [...small('a', 31), blob('b', MB + 7), ...small('c', 40), ...small('C-', 40)];
    await save('many', files);
    expect(await read('many')).toEqual(digestsOf(files));
  });

  test('belong to one owner', async () => {
    await save('first', [blob('pack', 1)]);
    await save('second', [blob('pack', 2)]);
    await save('third', []);
    expect(await read('second')).toEqual(digestsOf([blob('pack', 2)]));
    expect(await read('third')).toEqual([]);
  });

  test('keep their first content, even against one with more chunks', async () => {
    await save('twice', [blob('pack', 3)]);
    await save('twice', [blob('pack', MB + 1), blob('other', 5)]);
    expect(await read('twice')).toEqual(digestsOf([blob('pack', 3), blob('other', 5)]));
  });
}
