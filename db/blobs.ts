import { and, eq, inArray, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { blobs } from './schema.ts';

export interface Blob {
  name: string;
  content: Buffer;
}

const chunkBytes = 1_000_000;
const chunksPerQuery = 16;

export function fitInOneChunk(files: readonly Blob[]): boolean {
  return files.length <= chunksPerQuery && files.reduce((sum, { content }) => sum + content.length, 0) <= chunkBytes;
}

/** Call it in a transaction, so that a blob is stored whole or not at all. A name that is already stored is kept. */
export async function saveBlobs(tx: Database, owner: string, files: readonly Blob[]): Promise<void> {
  const rows = files.flatMap(({ name, content }) =>
    Array.from({ length: Math.ceil(content.length / chunkBytes) || 1 }, (_, chunk) => ({
      owner,
      name,
      chunk,
      content: content.subarray(chunk * chunkBytes, (chunk + 1) * chunkBytes),
    })),
  );
  // The first chunk claims the name, so that a longer blob cannot add its tail to a stored one.
  const firsts = rows.filter(({ chunk }) => chunk === 0);
  const claimed = await insertChunks(tx, firsts);
  const rest = rows.filter(({ name, chunk }) => chunk > 0 && claimed.has(name));
  await insertChunks(tx, rest);
}

/** Gives the names that gained a chunk. */
async function insertChunks(tx: Database, rows: (typeof blobs.$inferInsert)[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (let start = 0; start < rows.length; start += chunksPerQuery) {
    const created = await tx
      .insert(blobs)
      .values(rows.slice(start, start + chunksPerQuery))
      .onConflictDoNothing()
      .returning({ name: blobs.name });
    for (const { name } of created) names.add(name);
  }
  return names;
}

export async function copyBlobs(tx: Database, from: string, to: string): Promise<void> {
  const copies = {
    owner: sql<string>`${to}::text`.as('owner'),
    name: blobs.name,
    chunk: blobs.chunk,
    content: blobs.content,
  };
  await tx.insert(blobs).select(tx.select(copies).from(blobs).where(eq(blobs.owner, from)));
}

/** Which of these names the owner has. */
export async function storedNames(db: Database, owner: string, names: readonly string[]): Promise<Set<string>> {
  const where = and(eq(blobs.owner, owner), eq(blobs.chunk, 0), inArray(blobs.name, names));
  return new Set((await db.select({ name: blobs.name }).from(blobs).where(where)).map(({ name }) => name));
}

/** All of an owner's blobs, or those of the given `names`. */
export async function* readBlobs(db: Database, owner: string, names?: readonly string[]): AsyncGenerator<Blob> {
  const wanted = and(eq(blobs.owner, owner), names && inArray(blobs.name, names));
  let name = '';
  let chunks: Buffer[] = [];
  for (let after = { name: '', chunk: -1 }; ; ) {
    const page = await db
      .select()
      .from(blobs)
      .where(and(wanted, sql`(${blobs.name}, ${blobs.chunk}) > (${after.name}, ${after.chunk})`))
      .orderBy(blobs.name, blobs.chunk)
      .limit(chunksPerQuery * 2);
    if (page.length === 0) break;
    for (const row of page) {
      if (row.name !== name && chunks.length > 0) yield { name, content: Buffer.concat(chunks) };
      if (row.name !== name) chunks = [];
      name = row.name;
      chunks.push(row.content);
      after = row;
    }
  }
  if (chunks.length > 0) yield { name, content: Buffer.concat(chunks) };
}
