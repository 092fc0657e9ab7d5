import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Sandbox } from '../../../activities/sandbox/sandbox.ts';
import { type PackFile, SnapshotStore } from '../../../activities/snapshots/store.ts';
import { Workspace } from '../../../activities/snapshots/workspace.ts';
import { shell, type TestBed } from '../sandbox/test-bed.ts';

/** Prints everything that a snapshot must keep, and shares no code with snapshots. It unlocks what it looks at. */
const describeTree = `
import hashlib, os, stat
first = {}
def walk(folder):
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        info = os.lstat(path)
        mode = stat.S_IMODE(info.st_mode)
        if stat.S_ISLNK(info.st_mode):
            print(path, '->', os.readlink(path))
            continue
        if not (stat.S_ISDIR(info.st_mode) or stat.S_ISREG(info.st_mode)): continue
        needed = 0o500 if stat.S_ISDIR(info.st_mode) else 0o400
        if needed & ~mode: os.chmod(path, mode | needed)
        if stat.S_ISDIR(info.st_mode):
            print(path, oct(mode))
            walk(path)
        else:
            digest = hashlib.sha1(open(path, 'rb').read()).hexdigest()
            print(path, oct(mode), digest, first.setdefault(info.st_ino, path))
        if needed & ~mode: os.chmod(path, mode)
walk(b'.')
`;

/** A fresh working directory in a sandbox, with a store whose saved packs stand in for the database. */
export class Scene {
  readonly workdir = `/tmp/${randomUUID()}`;
  readonly workspace: Workspace;

  private constructor(
    readonly sandbox: Sandbox,
    readonly store: SnapshotStore,
    readonly storeFolder: string,
    readonly saved: PackFile[],
    ignore: string[],
  ) {
    this.workspace = new Workspace(sandbox, store, { workdir: this.workdir, ignore });
  }

  static async open(
    bed: TestBed,
    sandbox: Sandbox,
    { saved = [], ignore = [] }: { saved?: PackFile[]; ignore?: string[] } = {},
  ): Promise<Scene> {
    const folder = join(bed.folder, randomUUID());
    const store = await SnapshotStore.open(folder, saved);
    onTestFinished(() => store.close());
    return new Scene(sandbox, store, folder, [...saved], ignore);
  }

  shell(command: string): Promise<string> {
    return shell(this.sandbox, `mkdir -p ${this.workdir}; cd ${this.workdir}; ${command}`);
  }

  /** Runs a command, and then captures and saves as a turn does. */
  async turn(command: string, parent: string | null = null): Promise<string> {
    await this.shell(command);
    const snapshot = await this.workspace.capture(parent);
    const packs = await this.store.unsaved();
    this.saved.push(...packs);
    this.store.markSaved(packs);
    return snapshot;
  }

  describe(): Promise<string> {
    return this.shell(`python3 -S - <<'END'${describeTree}END`);
  }
}
