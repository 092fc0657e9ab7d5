import { setTimeout as sleep } from 'node:timers/promises';
import type { NewEvent, RunEvent, StoredEvent } from '../core/events.ts';
import { sinceRestart } from '../core/restart.ts';
import { applyEvent, initialStatus, type RunStatus } from '../core/run-status.ts';
import { type Blob, fitInOneChunk, saveBlobs } from './blobs.ts';
import { type Database, isOutage } from './database.ts';
import { appendEvents, readEvents } from './events.ts';

const pageSize = 500;
const outage = { tries: 1200, intervalMs: 500 };

/** The run is over, so nothing more can be written: this is what fences off an attempt that outlived it. */
export class RunEndedError extends Error {
  override readonly name: string = 'RunEndedError';
}

/** The run has gone to another worker, so whatever this one was doing for it counts for nothing. */
export class RunMovedError extends Error {
  override readonly name: string = 'RunMovedError';
}

class OvertakenError extends Error {
  constructor(readonly after: number) {
    super();
  }
}

export interface Append {
  /** Names the step. If the log already has this key, nothing is written. */
  key?: string;
  /** A check that throws, in the transaction of the events and before they are written. */
  provided?: (tx: Database) => Promise<void>;
  /** The run's own, which commit with the events or not at all. */
  blobs?: readonly Blob[];
  /** Further writes, which commit with the events or not at all. */
  alongside?: (tx: Database) => Promise<void>;
}

/**
 * A run's append-only log, and a copy of it in memory. An append succeeds only against the very log that its events
 * were decided from, so several writers, in one process or many, need no lock.
 */
export class RunLog {
  /** Since the run last began again, if it has. */
  events: RunEvent[] = [];
  status: RunStatus = initialStatus;
  private seq = 0;
  private readonly keys = new Set<string>();
  private epoch: number | null = null;

  constructor(
    private readonly db: Database,
    readonly runId: string,
    /** Hears each event that is written through this copy. */
    private readonly onWritten?: (event: RunEvent) => void,
  ) {}

  /** From now on, nothing can be written through this copy once the run has moved. */
  bindToEpoch(): void {
    this.epoch = this.status.epoch;
  }

  get isSuperseded(): boolean {
    return this.epoch !== null && this.epoch !== this.status.epoch;
  }

  has(key: string): boolean {
    return this.keys.has(this.stored(key));
  }

  /** A whole log as it is stored, to be read once. */
  static async read(db: Database, runId: string): Promise<StoredEvent[]> {
    const entries: StoredEvent[] = [];
    for await (const page of pagesOf(db, runId, () => entries.length)) entries.push(...page);
    return entries;
  }

  /** Its events alone, with those from before any restart. */
  static async readEvents(db: Database, runId: string): Promise<RunEvent[]> {
    return (await RunLog.read(db, runId)).map(({ event }) => event);
  }

  /** Reads what others have written. */
  async refresh(): Promise<void> {
    for await (const page of pagesOf(this.db, this.runId, () => this.seq)) this.take(page);
  }

  /**
   * Events that depend on the log are given as a function, which is called again if another writer got in first.
   * It waits out an outage of the database, because the events may hold a reply that was paid for. It says
   * whether this call is known to have written them.
   */
  async append(events: NewEvent[] | (() => NewEvent[]), options: Append = {}): Promise<boolean> {
    const { key } = options;
    for (let tries = 0, overtakenAfter = -1, stale = false; ; stale = true) {
      try {
        if (stale) await this.refresh();
        // Refused, and yet nobody wrote: the run is missing or the database was rolled back, and no retry can succeed.
        if (this.seq === overtakenAfter) {
          throw new Error(`the database has no log of run ${this.runId} that ends at event ${overtakenAfter}`);
        }
        if (this.isSuperseded) throw new RunMovedError(`run ${this.runId} has moved to another worker`);
        if (key !== undefined && this.has(key)) return false;
        if (this.status.outcome) throw new RunEndedError(`run ${this.runId} has ended`);
        return await this.write(typeof events === 'function' ? events() : events, options);
      } catch (error) {
        if (error instanceof OvertakenError) {
          overtakenAfter = error.after;
          continue;
        }
        if (!isOutage(error) || ++tries === outage.tries) throw error;
        await sleep(outage.intervalMs, undefined, { ref: false });
      }
    }
  }

  private async write(events: NewEvent[], { key, provided, blobs = [], alongside }: Append): Promise<boolean> {
    if (events.length === 0) return false;
    const after = this.seq;
    const at = new Date().toISOString();
    const entries = events.map((event, index) => ({
      key: index === 0 && key !== undefined ? this.stored(key) : null,
      event: { seq: after + index + 1, at, ...event },
    }));
    const status = entries.reduce((sum, { event }) => applyEvent(sum, event), this.status);
    // A turn's packs are mostly small, and then the one statement needs no transaction around it.
    const [small, large] = fitInOneChunk(blobs) ? [blobs, []] : [[], blobs];
    const commit = async (db: Database): Promise<void> => {
      await provided?.(db);
      if (!(await appendEvents(db, this.runId, { after, entries, status, blobs: small })))
        throw new OvertakenError(after);
      await saveBlobs(db, this.runId, large);
      await alongside?.(db);
    };
    await (provided || alongside || large.length > 0 ? this.db.transaction(commit) : commit(this.db));
    this.take(entries);
    for (const { event } of entries) this.onWritten?.(event);
    return true;
  }

  /** A run that begins again takes each step anew, but a signal still has its effect once. */
  private stored(key: string): string {
    const { restarts } = this.status;
    return restarts === 0 || key.startsWith('signal/') ? key : `restart-${restarts}/${key}`;
  }

  private take(entries: StoredEvent[]): void {
    for (const { key, event } of entries) {
      // A refresh and an append that overlap both bring the same events.
      if (event.seq !== this.seq + 1) continue;
      this.seq = event.seq;
      this.events.push(event);
      if (event.type === 'restarted') this.events = sinceRestart(this.events);
      this.status = applyEvent(this.status, event);
      if (key !== null) this.keys.add(key);
    }
  }
}

async function* pagesOf(db: Database, runId: string, after: () => number): AsyncGenerator<StoredEvent[]> {
  for (let full = true; full; ) {
    const page = await readEvents(db, runId, { after: after(), limit: pageSize });
    yield page;
    full = page.length === pageSize;
  }
}
