import { and, eq } from 'drizzle-orm';
import { keyVariablesOf } from '../core/default-providers.ts';
import { ConflictError, InputError, NotFoundError } from '../core/errors.ts';
import type { KeySource, ModelChange, NewProvider, Provider, ProviderChange } from '../core/provider.ts';
import type { Database } from './database.ts';
import { unfinishedRunIds } from './runs.ts';
import { models, providers } from './schema.ts';
import type { Sealer } from './sealing.ts';

export interface RegisteredProvider {
  provider: Provider;
  apiKey: string | null;
  keySource: KeySource;
}

type Row = typeof providers.$inferSelect;

/** The providers, their keys, and the user's settings for their models. */
export class ProviderRegistry {
  private readonly lent = new Map<string, string>();

  constructor(
    private readonly db: Database,
    private readonly sealer: Sealer | null,
    private readonly environment: Readonly<Record<string, string | undefined>>,
  ) {}

  async list(): Promise<RegisteredProvider[]> {
    return (await this.db.select().from(providers).orderBy(providers.key)).map((row) => this.withKey(row));
  }

  async get(key: string): Promise<RegisteredProvider> {
    const [row] = await this.db.select().from(providers).where(eq(providers.key, key));
    return this.withKey(row ?? missing(key));
  }

  async add({ apiKey, ...definition }: NewProvider): Promise<void> {
    const { key } = definition;
    const row = { key, definition, sealedKey: this.seal(apiKey) };
    const created = await this.db.insert(providers).values(row).onConflictDoNothing().returning();
    if (created.length === 0) {
      throw new ConflictError(`provider "${key}" exists already; change it with: proctor providers update ${key}`);
    }
  }

  async update(key: string, { apiKey, ...change }: ProviderChange): Promise<void> {
    const sealedKey = this.seal(apiKey);
    await this.db.transaction(async (tx) => {
      const { definition: before, sealedKey: keyBefore } = await lockProvider(tx, key);
      const definition = { ...before, ...change };
      if (definition.baseUrl !== before.baseUrl || definition.wire !== before.wire) {
        await refuseWhileInUse(tx, key, 'its URL and wire cannot change');
      }
      const moves = new URL(definition.baseUrl).origin !== new URL(before.baseUrl).origin;
      if (moves && apiKey === undefined && (keyBefore !== null || this.lent.has(key))) {
        throw new ConflictError(
          `provider "${key}" holds a key for ${new URL(before.baseUrl).origin}, which must not follow it elsewhere; ` +
            'with the new URL, give a key (--api-key-stdin) or forget this one (--forget-api-key, or "apiKey": null)',
        );
      }
      if (moves || definition.apiKeyEnv !== before.apiKeyEnv) this.lent.delete(key);
      await tx.update(providers).set({ definition, sealedKey }).where(eq(providers.key, key));
    });
  }

  async remove(key: string): Promise<void> {
    await refuseWhileInUse(this.db, key, 'it cannot be removed');
    const removed = await this.db.delete(providers).where(eq(providers.key, key)).returning();
    if (removed.length === 0) missing(key);
    this.lent.delete(key);
  }

  /** Stands in for the provider's variable, in memory only, for a service that was started without it. */
  lendKey(key: string, apiKey: string): void {
    this.lent.set(key, apiKey);
  }

  modelChanges(provider: string, model: string): Promise<ModelChange> {
    return readModelChanges(this.db, provider, model);
  }

  async changeModel(provider: string, model: string, change: ModelChange): Promise<void> {
    await this.db.transaction(async (tx) => {
      await lockProvider(tx, provider);
      const changes = { ...(await readModelChanges(tx, provider, model)), ...change };
      await tx
        .insert(models)
        .values({ provider, model, changes })
        .onConflictDoUpdate({ target: [models.provider, models.model], set: { changes } });
    });
  }

  private seal(apiKey: string | null | undefined): string | null | undefined {
    if (typeof apiKey !== 'string') return apiKey;
    if (this.sealer) return this.sealer.seal(apiKey);
    throw new InputError('storing a key in an external database needs PROCTOR_SECRET; set it, or use apiKeyEnv');
  }

  private withKey({ key, definition: provider, sealedKey }: Row): RegisteredProvider {
    const stored = sealedKey === null ? null : (this.sealer?.open(sealedKey) ?? null);
    if (stored) return { provider, apiKey: stored, keySource: 'stored' };
    const lent = this.lent.get(key);
    if (lent) return { provider, apiKey: lent, keySource: 'lent' };
    const variables = keyVariablesOf(provider).map((name) => this.environment[name]?.trim());
    const apiKey = variables.find(Boolean);
    if (apiKey) return { provider, apiKey, keySource: 'environment' };
    return { provider, apiKey: null, keySource: sealedKey === null ? null : 'unreadable' };
  }
}

/** Holds off other changes to the provider and its models until the transaction ends. */
async function lockProvider(tx: Database, key: string): Promise<Row> {
  const [row] = await tx.select().from(providers).where(eq(providers.key, key)).for('update');
  return row ?? missing(key);
}

async function readModelChanges(db: Database, provider: string, model: string): Promise<ModelChange> {
  const [row] = await db
    .select()
    .from(models)
    .where(and(eq(models.provider, provider), eq(models.model, model)));
  return row?.changes ?? {};
}

function missing(key: string): never {
  throw new NotFoundError(`there is no provider "${key}"; list them with: proctor providers list`);
}

/** A run's `setup` names the endpoint that it was submitted to, so the endpoint must not move under it. */
async function refuseWhileInUse(db: Database, provider: string, consequence: string): Promise<void> {
  const [first, ...others] = await unfinishedRunIds(db, { provider });
  if (!first) return;
  const users = others.length > 0 ? `run ${first} and ${others.length} more use` : `run ${first} uses`;
  throw new ConflictError(`${users} provider "${provider}", so ${consequence}; wait, cancel, or add another provider`);
}
