import { type ExecProtocolOptions, PGlite, protocol, type QueryOptions, type Results } from '@electric-sql/pglite';

const opensQuery = new Set(Buffer.from('PBDEC'));
const closesQuery = new Set(Buffer.from('SQ'));

/**
 * PGlite has one session, and pglite-socket keeps other clients out of it only between BEGIN and COMMIT. But a query
 * with parameters is several messages, from Parse to Sync. Counting that span as a transaction keeps others out of it
 * too, and has it rolled back if its client dies.
 */
export class SharedPGlite extends PGlite {
  private midQuery = false;

  override isInTransaction(): boolean {
    return this.midQuery || super.isInTransaction();
  }

  override execProtocolRawStream(
    message: Uint8Array,
    options: ExecProtocolOptions & { onRawData: (data: Uint8Array) => void },
  ): Promise<void> {
    const [type = 0] = message;
    if (opensQuery.has(type)) this.midQuery = true;
    if (closesQuery.has(type)) this.midQuery = false;
    return super.execProtocolRawStream(message, options);
  }

  /** pglite-socket calls this with ROLLBACK when a client has gone. */
  override async exec(query: string, options?: QueryOptions): Promise<Results[]> {
    if (this.midQuery) {
      // After an error Postgres ignores everything up to a Sync; without one, a Sync alone would commit.
      this.execProtocolRawSync(protocol.serialize.query('ROLLBACK'));
      this.execProtocolRawSync(protocol.serialize.sync());
      this.midQuery = false;
    }
    return super.exec(query, options);
  }
}
