import { hostname } from 'node:os';
import { withDeadline } from '../activities/awake-clock.ts';
import { endLease, renewLease, strandedRuns } from '../db/workers.ts';
import { lookAtDisk } from './preflight/checks.ts';
import type { Sandboxes } from './sandboxes.ts';
import type { Shared } from './shared.ts';

/** A worker's row in the database: that it lives, and whether it takes runs. */
export class Lease {
  private closed: string | null = null;
  private fullDisk: string | null = null;
  private storage: string | undefined;
  private renewing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shared: Shared,
    private readonly sandboxes: Sandboxes,
  ) {}

  /** Renewals take turns, so that a slow one cannot undo what a later one said. One that hangs leaves time for the next. */
  renew(): Promise<void> {
    const deadline = { ms: (this.shared.config.leaseSeconds * 1000) / 2, what: 'renewing the lease' };
    const renewal = this.renewing.then(() => withDeadline(deadline, () => this.offer()));
    this.renewing = renewal.catch(() => {});
    return renewal;
  }

  /** With a reason, the worker is given no further run. */
  setClosed(reason: string | null): Promise<void> {
    this.closed = reason;
    return this.renew();
  }

  /** Removes the sandboxes of the runs that now go to other workers, since nobody else may be able to reach them. */
  async end(): Promise<void> {
    const { db, worker } = this.shared;
    await this.renewing;
    await endLease(db, worker);
    const leaving = new Set(await strandedRuns(db));
    for (const backend of leaving.size > 0 ? this.sandboxes.opened.values() : []) {
      for (const { name, runId } of await backend.list()) if (leaving.has(runId)) await backend.remove(name);
    }
  }

  /** Apart from renewals, which must not wait for an engine that hangs. */
  async findStorage(): Promise<void> {
    this.storage ??= await this.sandboxes.selected?.backend.storageFolder();
  }

  private async offer(): Promise<void> {
    const { db, worker: name, config, log } = this.shared;
    const fullDisk = await this.findFullDisk();
    if (fullDisk && !this.fullDisk) log.warn(`admitting no run, as ${fullDisk}`);
    if (!fullDisk && this.fullDisk) log.info('admitting runs again');
    this.fullDisk = fullDisk;
    const sandbox = this.sandboxes.selected?.backend.name ?? null;
    const offer = { name, host: hostname(), places: config.concurrency, sandbox, closed: this.closed ?? fullDisk };
    await renewLease(db, offer, config.leaseSeconds);
  }

  private async findFullDisk(): Promise<string | null> {
    const { folder, config } = this.shared;
    for (const path of new Set([folder, this.storage ?? folder])) {
      // An engine in a VM or on another host keeps its files where this process cannot look.
      const finding = await lookAtDisk(path, config.minFreeGiB).catch(() => null);
      if (finding?.status === 'fatal')
        return `its disk is full, with ${finding.detail}; free ${config.minFreeGiB} GiB there, as with: proctor prune`;
    }
    return null;
  }
}
