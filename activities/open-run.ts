import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewEvent, RunEvent } from '../core/events.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import { withDelivery } from '../core/memory/records.ts';
import type { RunDefinition, RunRecord } from '../core/run.ts';
import type { RunStatus } from '../core/run-status.ts';
import type { Task } from '../core/tasks/task.ts';
import { withoutDocker } from '../core/tasks/without-docker.ts';
import { readBlobs } from '../db/blobs.ts';
import type { Database } from '../db/database.ts';
import { getFolder } from '../db/folders.ts';
import { RunLog } from '../db/run-log.ts';
import { getRun } from '../db/runs.ts';
import { getTask } from '../db/tasks.ts';
import type { Dependencies } from './context.ts';
import type { HeldSandbox } from './held-sandbox.ts';
import { SnapshotStore } from './snapshots/store.ts';
import type { Workspace } from './snapshots/workspace.ts';

export interface Standing {
  held: HeldSandbox;
  workspace: Workspace;
  /** Null when the worker does not know. */
  network: boolean | null;
  defaultUser: string | null | undefined;
}

/** What a worker keeps in memory between a run's steps. All of it can be rebuilt from the database. */
export class OpenRun implements RunRecord {
  /** By the sandbox's name. */
  readonly sandboxes = new Map<string, Standing>();
  private store: Promise<SnapshotStore> | undefined;
  private readonly remembered = new Map<unknown, Promise<unknown>>();
  private stepsAtWork = 0;
  private resting: Promise<void> | undefined;

  private constructor(
    private readonly db: Database,
    private readonly folder: string,
    readonly definition: RunDefinition,
    readonly task: Task & { delivered: string },
    readonly log: RunLog,
  ) {}

  static async open({ db, snapshotsFolder, watcher }: Dependencies, id: string): Promise<OpenRun> {
    const { definition } = await getRun(db, id);
    const task = await getTask(db, definition.task.digest);
    const asItRuns = definition.provenance.backend === 'docker' ? task : withoutDocker(task);
    // The run may be opened again before this copy has let go of its folder.
    const folder = join(snapshotsFolder, `${id}-${randomUUID()}`);
    const log = new RunLog(db, id, (event) => watcher.wrote(id, event));
    const run = new OpenRun(db, folder, definition, withDelivery(asItRuns, definition), log);
    await run.log.refresh();
    run.log.bindToEpoch();
    return run;
  }

  get id(): string {
    return this.definition.id;
  }

  get workdir(): string {
    return this.status.prepared?.workdir ?? '/app';
  }

  get events(): readonly RunEvent[] {
    return this.log.events;
  }

  get status(): RunStatus {
    return this.log.status;
  }

  /** The sessions of a wave work at once, so `rest` runs only after the last step at work, and no step during it. */
  async during<T>(step: () => Promise<T>, rest: () => Promise<void>): Promise<T> {
    while (this.resting) await this.resting.catch(() => {});
    this.stepsAtWork += 1;
    try {
      return await step();
    } finally {
      this.stepsAtWork -= 1;
      if (this.stepsAtWork === 0) {
        this.resting = rest().finally(() => {
          this.resting = undefined;
        });
        await this.resting;
      }
    }
  }

  taskFiles(): Promise<TreeEntry[]> {
    return this.remember('files', () => getFolder(this.db, this.task.digest));
  }

  /** Does `work` once for each key while the run is open, unless it fails. */
  remember<T>(key: unknown, work: () => Promise<T>): Promise<T> {
    if (!this.remembered.has(key)) {
      const working = work();
      this.remembered.set(key, working);
      working.catch(() => this.remembered.delete(key));
    }
    return this.remembered.get(key) as Promise<T>;
  }

  snapshots(): Promise<SnapshotStore> {
    this.store ??= SnapshotStore.open(this.folder, readBlobs(this.db, this.id)).catch((error) => {
      this.store = undefined;
      throw error;
    });
    return this.store;
  }

  /** Appends events that name a snapshot, in one commit with the packs that hold it. */
  async appendWithSnapshot(key: string, events: () => NewEvent[]): Promise<void> {
    const store = await this.snapshots();
    const blobs = await store.unsaved();
    if (await this.log.append(events, { key, blobs })) store.markSaved(blobs);
  }

  /** Ends the processes and connections that the worker holds for the run. Its sandboxes stay. */
  async letGo(): Promise<void> {
    for (const { held } of this.sandboxes.values()) held.detach();
    this.sandboxes.clear();
    this.remembered.clear();
    const store = this.store;
    this.store = undefined;
    if (!store) return;
    await (await store.catch(() => undefined))?.close();
    await rm(this.folder, { recursive: true, force: true });
  }
}
