import { createHash, randomBytes } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { ConflictError, NotFoundError } from '../core/errors.ts';
import { quote } from '../core/parse.ts';
import type { NewReadToken, ReadToken } from '../core/read-tokens.ts';
import type { Database } from './database.ts';
import { readTokens } from './schema.ts';

const prefix = 'proctor_read_';
const shown = { name: readTokens.name, createdAt: readTokens.createdAt };

function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export async function addReadToken(db: Database, name: string): Promise<NewReadToken> {
  const token = prefix + randomBytes(24).toString('hex');
  const row = { name, hash: hashOf(token), createdAt: new Date().toISOString() };
  const [added] = await db.insert(readTokens).values(row).onConflictDoNothing().returning(shown);
  if (!added) throw new ConflictError(`there is a token ${quote(name)} already; remove it, or choose another name`);
  return { ...added, token };
}

export function listReadTokens(db: Database): Promise<ReadToken[]> {
  return db.select(shown).from(readTokens).orderBy(readTokens.name);
}

export async function removeReadToken(db: Database, name: string): Promise<ReadToken> {
  const [removed] = await db.delete(readTokens).where(eq(readTokens.name, name)).returning(shown);
  if (!removed) throw new NotFoundError(`there is no token ${quote(name)}; list them with: proctor tokens`);
  return removed;
}

export async function isReadToken(db: Database, token: string): Promise<boolean> {
  return token.startsWith(prefix) && (await db.$count(readTokens, eq(readTokens.hash, hashOf(token)))) > 0;
}
