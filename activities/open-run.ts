import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewEvent, RunEvent } from '../core/events.ts';
import { subtree, type TreeEntry } from '../core/file-tree.ts';
import type { RunDefinition, RunRecord } from '../core/run.ts';
import type { RunStatus } from '../core/run-status.ts';
import type { Task } from '../core/task.ts';
import { readBlobs, saveBlobs } from '../db/blobs.ts';
import type { Database } from '../db/database.ts';
import { RunLog } from '../db/run-log.ts';
import { getRun } from '../db/runs.ts';
import { getTaskFiles } from '../db/task-files.ts';
import { getTask } from '../db/tasks.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { SnapshotStore } from './snapshots/store.ts';
import type { Workspace } from './snapshots/workspace.ts';

export interface OpenSandbox {
  sandbox: Sandbox;
  workspace: Workspace;
}

/** What a worker keeps in memory between a run's steps. All of it can be rebuilt from the database. */
export class OpenRun implements RunRecord {
  readonly log: RunLog;
  /** By the sandbox's name. */
  readonly sandboxes = new Map<string, OpenSandbox>();
  private store: Promise<SnapshotStore> | undefined;
  private hidden: TreeEntry[] | undefined;
  private stepsAtWork = 0;
  private resting: Promise<void> | undefined;

  private constructor(
    private readonly db: Database,
    private readonly folder: string,
    readonly definition: RunDefinition,
    readonly task: Task,
  ) {
    this.log = new RunLog(db, definition.id);
  }

  static async open(db: Database, snapshotsFolder: string, id: string): Promise<OpenRun> {
    const { definition } = await getRun(db, id);
    return new OpenRun(db, join(snapshotsFolder, id), definition, await getTask(db, definition.task.digest));
  }

  get id(): string {
    return this.definition.id;
  }

  get workdir(): string {
    return this.definition.provenance.workdir;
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
    return getTaskFiles(this.db, this.task.digest);
  }

  /** Kept, because every check gets them anew. */
  async hiddenFiles(): Promise<TreeEntry[]> {
    this.hidden ??= subtree(await this.taskFiles(), 'tests');
    return this.hidden;
  }

  snapshots(): Promise<SnapshotStore> {
    this.store ??= SnapshotStore.open(this.folder, readBlobs(this.db, this.id)).catch((error) => {
      this.store = undefined;
      throw error;
    });
    return this.store;
  }

  /** Appends events that name a snapshot, in one transaction with the packs that hold it. */
  async appendWithSnapshot(key: string, events: () => NewEvent[]): Promise<void> {
    const store = await this.snapshots();
    const packs = await store.unsaved();
    const alongside = packs.length > 0 ? (tx: Database) => saveBlobs(tx, this.id, packs) : undefined;
    if (await this.log.append(events, { key, alongside })) store.markSaved(packs);
  }

  /** Ends the processes and connections that the worker holds for the run. Its sandboxes stay. */
  async letGo(): Promise<void> {
    for (const { sandbox } of this.sandboxes.values()) sandbox.detach();
    this.sandboxes.clear();
    this.hidden = undefined;
    const store = this.store;
    this.store = undefined;
    await (await store?.catch(() => undefined))?.close();
    await rm(this.folder, { recursive: true, force: true });
  }
}
