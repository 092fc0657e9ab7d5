import type { Dependencies } from './context.ts';
import { OpenRun } from './open-run.ts';

interface Entry {
  run: Promise<OpenRun>;
  /** One for each activity that is at work on it. */
  users: Set<AbortController>;
}

/** The runs that a worker has in memory: those whose sandboxes it holds, and any other while an activity works on it. */
export class OpenRuns {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly dependencies: Dependencies) {}

  /**
   * Gives `work` the run with its log freshly read, unless the caller has only just read it or appended to it. If the run
   * is found to have moved, `controller` is aborted.
   */
  async use<T>(
    id: string,
    controller: AbortController,
    work: (run: OpenRun) => T | Promise<T>,
    { isFresh = false } = {},
  ): Promise<T> {
    const known = this.entries.get(id);
    const entry = known ?? { run: OpenRun.open(this.dependencies, id), users: new Set() };
    this.entries.set(id, entry);
    entry.users.add(controller);
    try {
      const run = await entry.run;
      if (known && !isFresh) await run.log.refresh();
      if (!run.log.isSuperseded) return await work(run);
    } finally {
      entry.users.delete(controller);
      await this.review(id, entry);
    }
    return this.use(id, controller, work);
  }

  /** Lets go of the runs that have ended or moved while other workers did their bookkeeping. */
  async keepOnly(own: ReadonlySet<string>): Promise<void> {
    for (const [id, entry] of [...this.entries].filter(([id]) => !own.has(id))) {
      await (await entry.run).log.refresh();
      await this.review(id, entry);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.entries.values()].map(async ({ run }) => (await run).letGo()));
  }

  private async review(id: string, entry: Entry): Promise<void> {
    const run = await entry.run.catch(() => null);
    const isSuperseded = run?.log.isSuperseded;
    const isOwn = run?.status.worker === this.dependencies.worker && !run.status.outcome;
    if (!isSuperseded && (isOwn || entry.users.size > 0)) return;
    if (this.entries.get(id) === entry) this.entries.delete(id);
    for (const user of entry.users) user.abort();
    if (entry.users.size === 0) await run?.letGo();
  }
}
